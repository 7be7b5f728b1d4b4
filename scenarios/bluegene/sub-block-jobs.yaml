schema: 1
name: sub-block-jobs
about: Jobs of less than a midplane share one block of a Q, each in a box of its own.
cluster:
  nodes:
    - {names: "bgq0000", cpus: 8192}
  bluegene: {model: q, io_nodes: 16, sub_blocks: true}
steps:
  - submit: {job: a, cnodes: 1}
  - expect: {blocks: {job: a, cnodes: 1}}
  - submit: {job: b, cnodes: 3}
  - expect: {blocks: {job: b, cnodes: 4}}
  - submit: {job: c, cnodes: 5}
  - expect: {blocks: {job: c, cnodes: 8}}
  - submit: {job: d, cnodes: 48}
  - expect: {blocks: {job: d, cnodes: 64}}
  - submit: {job: e, cnodes: 100}
  - expect: {blocks: {job: e, cnodes: 128}}
  - expect: {blocks: {sizes: [512]}}
  - submit: {job: whole, cnodes: 512}
  - expect: {job: whole, state: pending, start: 1h}
