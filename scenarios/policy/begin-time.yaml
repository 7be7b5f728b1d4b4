schema: 1
name: begin-time
about: A job does not start before its begin time, and blocks nobody until then.
cluster:
  nodes:
    - {names: n0}
steps:
  - submit: {job: later, begin: 1h}
  - submit: {job: now, limit: 30m}
  - advance: 2m
  - expect: {job: now, state: running}
  - at: 58m
  - expect: {job: later, state: pending}
  - at: 62m
  - expect: {job: later, state: running, start: 1h}
