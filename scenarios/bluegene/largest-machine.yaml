schema: 1
name: largest-machine
about: On 192 midplanes, the whole machine's job keeps its start while smaller blocks are backfilled.
cluster:
  nodes:
    - {names: "bgq[0000x3233]", cpus: 8192}
  bluegene: {model: q, io_nodes: 4, sub_blocks: true, boot: 5m, term: 1m}
steps:
  - submit: {job: half, nodes: 96, limit: 6h}
  - submit: {job: all, cnodes: 98304, limit: 12h}
  - submit: {job: rack, cnodes: 1024, limit: 2h}
  - submit: {job: row, geometry: 2x3x2x4, connection: mesh, limit: 4h}
  - submit: {job: tiny, cnodes: 2, limit: 1h}
  - submit: {job: late, cnodes: 2, limit: 7h}
  - expect: {job: rack, state: running}
  - expect: {job: tiny, state: running}
  - expect: {job: late, state: pending}
  - expect: {job: all, state: pending, start: 6h}
  - at: 7h
  - expect: {blocks: {sizes: [98304], state: ready}}
