schema: 1
name: job-outlives-its-other-partition
about: A running job goes on when a partition is removed that it named and does not run in.
cluster:
  nodes:
    - {names: "n[1-2]"}
  partitions: [{name: main, tier: 1}, {name: extra}]
steps:
  - submit: {job: a, partition: [main, extra]}
  - remove_partition: extra
