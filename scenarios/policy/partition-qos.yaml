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
  priority: {age: 1000}       # without it, Slurm 22.05 never returns the run minutes of a partition's QOS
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
