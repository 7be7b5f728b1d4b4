schema: 1
name: fragmented-midplane
about: Free compute nodes that form no aligned block are of no use to a larger job.
cluster:
  nodes:
    - {names: "bgq0000", cpus: 8192}
  bluegene: {model: q, io_nodes: 4}
steps:
  - submit: {job: a, cnodes: 128, limit: 4h}
  - submit: {job: b, cnodes: 128, limit: 1h}
  - submit: {job: c, cnodes: 128, limit: 2h}
  - submit: {job: d, cnodes: 128, limit: 3h}
  - submit: {job: half, cnodes: 256}
  - expect: {job: half, state: pending, start: 3h}
  - at: 150m
  - expect: {job: half, state: pending, start: 3h}
  - at: 181m
  - expect: {job: half, state: running}
