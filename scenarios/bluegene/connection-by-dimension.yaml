schema: 1
name: connection-by-dimension
about: A Q wires each dimension as asked, and an idle mesh does not serve a job that wants a torus.
cluster:
  nodes:
    - {names: "bgq[0000x0013]", cpus: 8192}
  bluegene: {model: q}
steps:
  - submit: {job: a, geometry: 1x1x2x2, no_rotate: true, connection: [torus, torus, torus, mesh]}
  - submit: {job: b, geometry: 1x1x2x2, no_rotate: true, connection: [torus, torus, torus, mesh]}
  - expect: {job: b, state: running}
  - together: [finish: a, finish: b]
  - submit: {job: c, geometry: 1x1x2x2, no_rotate: true}
  - expect: {blocks: {sizes: [2048]}}
