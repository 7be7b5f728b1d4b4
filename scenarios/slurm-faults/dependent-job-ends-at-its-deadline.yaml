schema: 1
name: dependent-job-ends-at-its-deadline
about: A job that can no longer meet its deadline ends, although it waits for another.
cluster:
  nodes:
    - {names: n1}
steps:
  - submit: {job: a, limit: 2h}
  - submit: {job: b, limit: 10m, deadline: 30m, dependency: "afterany:a"}
  - advance: 1h
