schema: 1
name: half-a-node-card
about: With 32 I/O nodes to a midplane, the smallest block of a P is half a node card.
cluster:
  nodes:
    - {names: "bgp000", cpus: 2048}
  bluegene: {model: p, io_nodes: 32}
steps:
  - submit: {job: a, cnodes: 1}
  - expect: {blocks: {job: a, cnodes: 16}}
  - expect: {blocks: {sizes: [16, 16, 32, 64, 128, 256]}}
