schema: 1
name: reconfigure-keeps-other-partitions-qos
about: A reconfigure leaves alone the QOS of a partition that a running job named and did not get.
cluster:
  nodes:
    - {names: n1, cpus: 2}
  partitions: [{name: main}, {name: extra, qos: shared}]
  qos: [{name: shared}]
steps:
  - submit: {job: a, qos: shared}
  - submit: {job: b, partition: [main, extra]}
  - reconfigure
