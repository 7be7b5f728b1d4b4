schema: 1
name: array-throttle
about: An array runs no more tasks at once than its throttle allows.
cluster:
  nodes:
    - {names: n0, cpus: 8}
steps:
  - submit: {job: a, array: 0-3%2}
  - advance: 2m
  - expect: {job: a_1, state: running}
  - expect: {job: a_2, state: pending}
  - cancel: a_2
  - finish: a_0
  - advance: 2m
  - expect: {job: a_3, state: running}
