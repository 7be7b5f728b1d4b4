schema: 1
name: decades-of-plan-end
about: Backfill comes to an end when its plan reaches past the year 2106.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, limit: 33554432}
  - submit: {job: b, nodes: 2, limit: 33554432}
  - submit: {job: c, limit: 33554432}
  - submit: {job: d, limit: 33554432}
