schema: 1
name: partition-allows-qos
about: A partition serves an allowed QOS. A job of another runs in its other partition.
cluster:
  nodes:
    - {names: "n[0-1]", cpus: 4}
  qos:
    - {name: gold}
  partitions:
    - {name: owned, nodes: n0, tier: 2, allow_qos: [gold]}
    - {name: open, nodes: n1, tier: 1}
steps:
  - submit: {job: a, qos: gold}
  - submit: {job: b, partition: [owned, open]}
  - advance: 2m
  - expect: {job: a, state: running, partition: owned}
  - expect: {job: b, state: running, partition: open}
  - submit: {job: nowhere}
  - advance: 2m
