schema: 1
name: removed-partition-returns-licenses-once
about: A job that ends with its partition returns its license once.
cluster:
  nodes:
    - {names: n1}
  licenses: {cad: 1}
  partitions: [{name: main}, {name: old}]
steps:
  - submit: {job: a, partition: old, licenses: {cad: 1}}
  - remove_partition: old
