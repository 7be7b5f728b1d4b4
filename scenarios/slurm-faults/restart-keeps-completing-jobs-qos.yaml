schema: 1
name: restart-keeps-completing-jobs-qos
about: A restart takes a completing job off no QOS of a partition that it named and did not get.
cluster:
  nodes:
    - {names: n1}
  partitions: [{name: main}, {name: extra, qos: shared}]
  qos: [{name: shared}]
steps:
  - submit: {job: a, partition: [main, extra], epilog: held}
  - finish: a
  - restart
