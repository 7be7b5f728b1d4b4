schema: 1
name: hold-and-release
about: A held job does not start and blocks nobody, until it is released.
cluster:
  nodes:
    - {names: n0}
steps:
  - submit: {job: a, hold: true}
  - submit: {job: b}
  - submit: {job: c}
  - hold: c
  - expect: {job: b, state: running}
  - finish: b
  - advance: 10m
  - expect: {job: a, state: held}
  - expect: {job: c, state: held}
  - release: c
  - advance: 2m
  - expect: {job: c, state: running}
