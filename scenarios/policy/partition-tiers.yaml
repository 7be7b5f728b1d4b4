schema: 1
name: partition-tiers
about: A later job of a higher tier goes before an earlier job of a lower one.
cluster:
  nodes:
    - {names: n0}
  partitions:
    - {name: low, tier: 1}
    - {name: high, tier: 2}
steps:
  - submit: {job: a}
  - submit: {job: early}
  - submit: {job: late, partition: high}
  - finish: a
  - advance: 2m
  - expect: {job: late, state: running}
  - expect: {job: early, state: pending}
