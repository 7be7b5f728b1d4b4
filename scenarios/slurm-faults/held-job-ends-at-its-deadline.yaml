schema: 1
name: held-job-ends-at-its-deadline
about: A job that can no longer meet its deadline ends, although it is held.
cluster:
  nodes:
    - {names: n1}
steps:
  - submit: {job: a, limit: 10m, deadline: 30m, hold: true}
  - advance: 1h
