schema: 1
name: whole-nodes
about: Where nodes are given whole, a job of one CPU shares its node with no other.
cluster:
  nodes:
    - {names: "n[0-1]", cpus: 8}
  select: whole-node
steps:
  - submit: {job: a}
  - submit: {job: b}
  - submit: {job: c}
  - expect: {job: b, state: running}
  - expect: {job: c, state: pending}
  - expect: {node: n0, state: allocated}
