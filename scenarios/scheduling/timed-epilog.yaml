schema: 1
name: timed-epilog
about: An epilog that takes ten minutes keeps the next job waiting for that long.
cluster:
  nodes:
    - {names: n0}
steps:
  - submit: {job: a, epilog: 10m}
  - submit: {job: b}
  - finish: a
  - at: 9m
  - expect: {job: a, state: completing}
  - expect: {job: b, state: pending}
  - at: 12m
  - expect: {job: b, state: running}
