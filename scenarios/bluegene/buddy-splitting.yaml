schema: 1
name: buddy-splitting
about: A small block is split from a midplane by halves, and an idle block is reused or split before another is.
cluster:
  nodes:
    - {names: "bgp000", cpus: 2048}
  bluegene: {model: p, io_nodes: 8}
steps:
  - submit: {job: a, cnodes: 64}
  - expect: {blocks: {sizes: [64, 64, 128, 256]}}
  - expect: {node: bgp000, state: mixed}
  - submit: {job: b, cnodes: 64}
  - expect: {blocks: {sizes: [64, 64, 128, 256]}}
  - submit: {job: c, cnodes: 64}
  - expect: {blocks: {sizes: [64, 64, 64, 64, 256]}}
  - together: [finish: a, finish: b, finish: c]
  - submit: {job: whole, cnodes: 512}
  - expect: {blocks: {sizes: [512]}}
  - expect: {node: bgp000, state: allocated}
