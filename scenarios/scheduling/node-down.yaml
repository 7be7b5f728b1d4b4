schema: 1
name: node-down
about: A node that is down loses its job and takes no other, until it is resumed.
cluster:
  nodes:
    - {names: "n[0-1]", cpus: 2}
steps:
  - submit: {job: a, nodelist: n0, limit: 10m}
  - down: n0
  - expect: {node: n0, state: down}
  - submit: {job: both, nodes: 2}
  - advance: 5m
  - expect: {job: both, state: pending}
  - resume_node: n0
  - advance: 5m
  - expect: {job: both, state: running}
