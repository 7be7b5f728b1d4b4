schema: 1
name: raised-limit-counts-from-the-start
about: A limit that is cut to less than a job has run, and raised before the job is ended, still counts from its start.
cluster:
  nodes:
    - {names: n1}
steps:
  - submit: {job: a, limit: 3h}
  - at: 1h
  - update: {job: a, limit: 1m}
  - update: {job: a, limit: 2h}
