schema: 1
name: node-drain
about: A drained node keeps its job and takes no other, until it is resumed.
cluster:
  nodes:
    - {names: n0, cpus: 2}
steps:
  - submit: {job: a}
  - drain: n0
  - submit: {job: b}
  - advance: 5m
  - expect: {node: n0, state: drain}
  - expect: {job: a, state: running}
  - expect: {job: b, state: pending}
  - resume_node: n0
  - advance: 3m
  - expect: {job: b, state: running}
