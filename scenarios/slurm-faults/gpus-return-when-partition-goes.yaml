schema: 1
name: gpus-return-when-partition-goes
about: A job that ends with its partition gives its GPUs back.
cluster:
  nodes:
    - {names: n1, gres: {gpu: 1}}
  partitions: [{name: main}, {name: extra}]
steps:
  - submit: {job: a, gres: {gpu: 1}, partition: extra}
  - remove_partition: extra
