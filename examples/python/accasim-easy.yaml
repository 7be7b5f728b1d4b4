schema: 1
name: accasim-easy
about: A long job must not take the processors that the first waiting job needs.
cluster:
  nodes:
    - {names: "n[1-100]"}
  select: whole-node
steps:
  - at: 10s
  - submit: {job: first, nodes: 60, limit: 100s}
  - at: 11s
  - submit: {job: second, nodes: 100, limit: 100s}
  - at: 12s
  - submit: {job: third, nodes: 40, limit: 1000s}
  - at: 1050s
  - expect: {job: second, start: 110s}
