schema: 1
name: partition-qos
about: The limits of a partition's QOS cover every job of the partition, and no other.
cluster:
  nodes:
    - {names: n0, cpus: 8}
  partitions:
    - {name: batch}
    - {name: debug, qos: one}
  qos:
    - {name: one, group: {jobs: 1}}
steps:
  - submit: {job: a, partition: debug}
  - submit: {job: b, partition: debug}
  - submit: {job: c}
  - advance: 2m
  - expect: {job: b, state: pending}
  - expect: {job: c, state: running}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
