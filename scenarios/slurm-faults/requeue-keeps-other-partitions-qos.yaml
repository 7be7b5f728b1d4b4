schema: 1
name: requeue-keeps-other-partitions-qos
about: A requeue takes a job off no QOS of a partition that it named and did not get.
cluster:
  nodes:
    - {names: n1}
  partitions: [{name: main}, {name: extra, qos: shared}]
  qos: [{name: shared}]
steps:
  - submit: {job: a, partition: [main, extra]}
  - requeue: a
