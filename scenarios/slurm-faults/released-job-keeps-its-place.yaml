schema: 1
name: released-job-keeps-its-place
about: Without backfill, jobs start in the order of the priorities that they show.
cluster:
  nodes:
    - {names: n1}
  backfill: none
steps:
  - submit: {job: a}
  - submit: {job: early, hold: true}
  - submit: {job: late}
  - release: early
  - advance: 2m
  - finish: a
