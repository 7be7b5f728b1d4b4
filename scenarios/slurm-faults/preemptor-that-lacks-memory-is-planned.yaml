schema: 1
name: preemptor-that-lacks-memory-is-planned
about: A job that needs the memory of one that it may only suspend is planned for when that ends.
cluster:
  nodes:
    - {names: n1, memory: 16G}
  partitions:
    - {name: low}
    - {name: high, tier: 1}
  preempt: {by: partition, mode: suspend}
steps:
  - submit: {job: a}
  - submit: {job: b, memory: 16G, partition: high}
  - advance: 14m
