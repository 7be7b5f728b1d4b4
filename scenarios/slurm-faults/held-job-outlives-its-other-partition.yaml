schema: 1
name: held-job-outlives-its-other-partition
about: A waiting job that loses one of its partitions waits in the other.
cluster:
  nodes:
    - {names: "n[1-2]"}
  partitions:
    - {name: a, nodes: n1}
    - {name: b, nodes: n2}
steps:
  - submit: {job: j, hold: true, partition: [a, b]}
  - remove_partition: b
