schema: 1
name: deny-passthrough
about: Where passing through is denied, a torus shorter than its ring is refused and a mesh is not.
cluster:
  nodes:
    - {names: "bgq[0000x0003]", cpus: 8192}
  bluegene: {model: q, deny_passthrough: [z]}
steps:
  - submit: {job: torus, nodes: 2}
  - expect: {accepted: false}
  - submit: {job: mesh, nodes: 2, connection: mesh}
  - expect: {job: mesh, state: running}
