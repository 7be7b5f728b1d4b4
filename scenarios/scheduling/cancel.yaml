schema: 1
name: cancel
about: Cancelling ends a waiting or a running job, and frees what it held.
cluster:
  nodes:
    - {names: n0}
steps:
  - submit: {job: a}
  - submit: {job: b}
  - submit: {job: c}
  - cancel: b
  - expect: {job: b, state: cancelled}
  - cancel: a
  - advance: 2m
  - expect: {job: a, state: cancelled}
  - expect: {job: c, state: running}
