schema: 1
name: removed-partition-keeps-job-counted
about: A waiting job that ends with its partition is taken only off counters that have it.
cluster:
  nodes:
    - {names: n1}
  partitions: [{name: main}, {name: extra}]
  accounts: [{name: main}]
steps:
  - submit: {job: a}
  - submit: {job: b, partition: extra}
  - remove_partition: extra
