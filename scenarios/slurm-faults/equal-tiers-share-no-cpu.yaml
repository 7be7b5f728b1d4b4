schema: 1
name: equal-tiers-share-no-cpu
about: With preemption by suspension, a job gets no CPU on which a job of another partition of its tier runs.
cluster:
  nodes:
    - {names: n1, cpus: 2}
  partitions: [{name: left, tier: 1}, {name: right, tier: 1}]
  preempt: {by: partition, mode: suspend}
steps:
  - submit: {job: a, partition: left}
  - submit: {job: b, cpus: 2, partition: right}
