schema: 1
name: change-time-limit
about: A running job's new limit sets its end, and the start of the job that waits for it.
cluster:
  nodes:
    - {names: n0}
steps:
  - submit: {job: a, limit: 1h}
  - submit: {job: b}
  - update: {job: a, limit: 2h}
  - at: 90m
  - expect: {job: a, state: running, limit: 2h}
  - expect: {job: b, state: pending, start: 2h}
  - update: {job: a, limit: 100m}
  - at: 103m
  - expect: {job: a, state: timeout}
  - expect: {job: b, state: running}
