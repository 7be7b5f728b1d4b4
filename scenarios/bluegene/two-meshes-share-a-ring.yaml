schema: 1
name: two-meshes-share-a-ring
about: A mesh takes only the cables between its midplanes, so two of them fit on a ring of four.
cluster:
  nodes:
    - {names: "bgq[0000x0003]", cpus: 8192}
  bluegene: {model: q}
steps:
  - submit: {job: a, nodes: 2, connection: mesh}
  - submit: {job: b, nodes: 2, connection: mesh}
  - expect: {job: a, state: running}
  - expect: {job: b, state: running}
