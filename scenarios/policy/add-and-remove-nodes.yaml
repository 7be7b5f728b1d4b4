schema: 1
name: add-and-remove-nodes
about: An added node takes jobs, and removing a node leaves the jobs on the others alone.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, nodelist: n2, limit: 2h}
  - add_nodes: {names: n0}
  - submit: {job: b, nodelist: n0, limit: 2h}
  - advance: 2m
  - expect: {job: a, state: running, nodes: n2}
  - expect: {job: b, state: running, nodes: n0}
  - remove_nodes: n1
  - advance: 2m
  - expect: {node: n1, state: gone}
  - expect: {job: a, state: running, nodes: n2}
  - expect: {job: b, state: running, nodes: n0}
