schema: 1
name: required-and-excluded-nodes
about: A job gets the nodes that it requires, and none that it excludes.
cluster:
  nodes:
    - {names: "n[0-3]"}
steps:
  - submit: {job: a, nodes: 2, nodelist: n3, exclude: "n[0-1]"}
  - expect: {job: a, state: running, nodes: "n[2-3]"}
  - submit: {job: b, exclude: n0}
  - expect: {job: b, state: running, nodes: n1}
  - submit: {job: c, nodelist: n1}
  - expect: {job: c, state: pending}
  - expect: {node: n0, state: idle}
