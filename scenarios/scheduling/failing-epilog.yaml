schema: 1
name: failing-epilog
about: An epilog that fails drains its node, until the node is resumed.
cluster:
  nodes:
    - {names: n0}
steps:
  - submit: {job: a, epilog: failing}
  - finish: a
  - expect: {node: n0, state: drain}
  - submit: {job: b}
  - advance: 2m
  - expect: {job: b, state: pending}
  - resume_node: n0
  - advance: 3m
  - expect: {job: b, state: running}
