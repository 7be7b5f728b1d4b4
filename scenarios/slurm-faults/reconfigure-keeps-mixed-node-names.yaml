schema: 1
name: reconfigure-keeps-mixed-node-names
about: A reconfigure that changes nothing is survived, however the nodes' numbers are padded and ordered.
cluster:
  nodes:
    - {names: "n[99-100]"}
    - {names: n000}
steps:
  - reconfigure
  - submit: {job: a, nodes: 3}
  - expect: {job: a, state: running}
