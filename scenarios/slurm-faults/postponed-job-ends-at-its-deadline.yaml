schema: 1
name: postponed-job-ends-at-its-deadline
about: A job that can no longer meet its deadline ends, although its begin time lies ahead.
cluster:
  nodes:
    - {names: n1}
steps:
  - submit: {job: a, limit: 10m, begin: 5m, deadline: 30m}
  - update: {job: a, begin: 2h}
  - advance: 40m
  - advance: 20m
