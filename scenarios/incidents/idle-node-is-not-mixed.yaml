schema: 1
name: idle-node-is-not-mixed
about: Where nodes are not shared, a node whose job is ending is never shown as mixed.
cluster:
  nodes:
    - {names: "n[0-1]", cpus: 8}
  select: whole-node
steps:
  - submit: {job: a, nodes: 2, epilog: held}
  - expect: {node: n0, state: allocated}
  - finish: a
  - expect: {node: n0, state: completing}
  - end_epilog: {job: a, nodes: n0}
  - expect: {node: n0, state: idle}
  - end_epilog: a
  - expect: {node: n1, state: idle}
