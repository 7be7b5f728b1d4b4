schema: 1
name: node-failure-leaves-no-count-in-a-partitions-qos
about: A job of two partitions that a node failure has requeued leaves the QOS of both when it ends.
cluster:
  nodes:
    - {names: n1}
  qos: [{name: short}]
  partitions: [{name: main}, {name: other, qos: short}]
steps:
  - submit: {job: a, partition: [main, other]}
  - down: n1
  - cancel: a
