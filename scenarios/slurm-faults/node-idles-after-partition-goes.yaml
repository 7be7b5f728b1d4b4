schema: 1
name: node-idles-after-partition-goes
about: A node is idle once its jobs have ended, even if one of them ended with its partition.
cluster:
  nodes:
    - {names: n1}
  partitions: [{name: low}, {name: high, tier: 1}]
  preempt: {by: partition, mode: suspend}
steps:
  - submit: {job: victim}
  - submit: {job: urgent, partition: high}
  - advance: 2m
  - remove_partition: high
  - advance: 2h
