schema: 1
name: refused-update-keeps-partition
about: A refused update leaves a partition's nodes as they were. Slurm 22.05 drops some.
cluster:
  nodes:
    - {names: "n[1-4]", cpus: 4}
  partitions:
    - {name: batch, nodes: "n[1-4]"}
steps:
  - update_partition: {name: batch, nodes: "n1,nosuch"}
  - submit: {job: a, nodes: 2}
  - advance: 5m
