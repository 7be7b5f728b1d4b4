schema: 1
name: rounding
about: A request rises to the next small block, or to whole midplanes. A count that no box has is refused.
cluster:
  nodes:
    - {names: "bgq[0000x0013]", cpus: 8192}
  bluegene: {model: q, io_nodes: 8}
steps:
  - submit: {job: a, cnodes: 1}
  - expect: {blocks: {job: a, cnodes: 64}}
  - submit: {job: b, cnodes: 65}
  - expect: {blocks: {job: b, cnodes: 128}}
  - submit: {job: c, cnodes: 513}
  - expect: {blocks: {job: c, cnodes: 1024}}
  - submit: {job: five, nodes: 5}
  - expect: {accepted: false}
