schema: 1
name: unlimited-job-ends-at-its-deadline
about: A job without a limit does not wait beyond its deadline.
cluster:
  nodes:
    - {names: n1}
steps:
  - submit: {job: a, limit: 3h}
  - submit: {job: b, limit: 10m, deadline: 30m}
  - update: {job: b, limit: unlimited}
  - advance: 40m
  - advance: 20m
