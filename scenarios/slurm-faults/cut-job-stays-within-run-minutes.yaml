schema: 1
name: cut-job-stays-within-run-minutes
about: A job that may be cut starts only with a limit that its run minutes allow.
cluster:
  nodes:
    - {names: n1, cpus: 2}
  accounts:
    - {name: lab, group: {run-minutes: 60}}
steps:
  - submit: {job: a, cpus: 2, limit: 1h, min_limit: 1m}
