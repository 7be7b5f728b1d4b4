schema: 1
name: reservation-ignores-jobs
about: A reservation covers a busy node only with ignore-jobs, and the job there runs on.
cluster:
  nodes:
    - {names: n0}
steps:
  - submit: {job: a, limit: 2h}
  - reserve: {name: plain, nodes: n0, start: 30m, duration: 3h}
  - expect: {accepted: false}
  - reserve: {name: forced, nodes: n0, start: 30m, duration: 3h, flags: ignore-jobs}
  - submit: {job: owner, reservation: forced, limit: 30m}
  - at: 1h
  - expect: {job: a, state: running}
  - at: 2h3m
  - expect: {job: owner, state: running}
