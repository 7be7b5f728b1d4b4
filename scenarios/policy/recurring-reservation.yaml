schema: 1
name: recurring-reservation
about: An hourly or a daily reservation moves on when it ends.
cluster:
  nodes:
    - {names: "n[0-1]"}
steps:
  - reserve: {name: hourly, nodes: n0, start: 10m, duration: 20m, flags: hourly}
  - reserve: {name: daily, nodes: n1, start: 10m, duration: 20m, flags: daily}
  - at: 35m
  - expect: {reservation: hourly, start: 1h10m}
  - expect: {reservation: daily, start: 1d10m}
  - submit: {job: a, nodelist: n0, limit: 38m}
  - at: 85m
  - expect: {job: a, state: pending}
  - at: 93m
  - expect: {job: a, state: running}
