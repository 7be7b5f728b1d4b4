schema: 1
name: torus-takes-the-ring
about: On a ring of four, a torus of two leaves no cables for another, but a single midplane runs beside it.
cluster:
  nodes:
    - {names: "bgq[0000x0003]", cpus: 8192}
  bluegene: {model: q}
steps:
  - submit: {job: a, nodes: 2, limit: 2h}
  - submit: {job: b, nodes: 2, limit: 1h}
  - expect: {job: b, state: pending, start: 2h}
  - submit: {job: single, nodes: 1, limit: 1h}
  - expect: {job: single, state: running}
  - at: 121m
  - expect: {job: b, state: running}
