schema: 1
name: lightest-nodes-first
about: Jobs get the lightest free nodes, whatever the order of their names.
cluster:
  nodes:
    - {names: n0, weight: 30}
    - {names: "n[1-2]", weight: 20}
    - {names: n3, weight: 10}
steps:
  - submit: {job: a}
  - expect: {job: a, state: running, nodes: n3}
  - reconfigure
  - submit: {job: b, nodes: 2}
  - expect: {job: b, state: running, nodes: "n[1-2]"}
  - submit: {job: c}
  - expect: {job: c, state: running, nodes: n0}
