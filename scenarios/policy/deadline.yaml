schema: 1
name: deadline
about: A job that can no longer end by its deadline never starts.
cluster:
  nodes:
    - {names: n0}
steps:
  - submit: {job: a, limit: 2h}
  - submit: {job: missed, limit: 1h, deadline: 90m}
  - submit: {job: met, limit: 1h, deadline: 4h}
  - at: 2h5m
  - expect: {job: missed, state: deadline}
  - expect: {job: met, state: running}
