schema: 1
name: block-error
about: An error takes the job off its block and bars new ones, across a restart, until it is cleared.
cluster:
  nodes:
    - {names: "bgp000", cpus: 2048}
  bluegene: {model: p, io_nodes: 2}
steps:
  - submit: {job: a, cnodes: 256, limit: 4h}
  - submit: {job: b, cnodes: 256, limit: 4h}
  - block_error: {midplane: bgp000, io_node: 1}
  - expect: {job: a, state: running}
  - expect: {job: b, state: pending}
  - restart
  - advance: 5m
  - expect: {blocks: {midplane: bgp000, io_node: 1, state: ready, error: true}}
  - expect: {job: b, state: pending}
  - resume_block: {midplane: bgp000, io_node: 1}
  - expect: {job: b, state: running}
