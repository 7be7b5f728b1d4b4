schema: 1
name: shared-partition-gives-no-whole-node
about: A job that runs in a shared partition gets no whole node, though its other partition is exclusive.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 4}
  partitions:
    - {name: shared}
    - {name: whole, nodes: n1, tier: 1, exclusive: true}
steps:
  - submit: {job: a, nodes: 2, partition: [shared, whole]}
