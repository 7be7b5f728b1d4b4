schema: 1
name: time-limit
about: A job runs until its limit, and no longer.
cluster:
  nodes:
    - {names: n0}
  select: whole-node
  backfill: none
steps:
  - submit: {job: a, limit: 10m}
  - submit: {job: b, limit: 1-12:00:00}
  - at: 9m
  - expect: {job: a, state: running}
  - at: 13m
  - expect: {job: a, state: timeout}
  - expect: {job: b, state: running, limit: 36h}
