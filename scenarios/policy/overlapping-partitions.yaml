schema: 1
name: overlapping-partitions
about: A job stays within its partition, and a node that two partitions share is used once.
cluster:
  nodes:
    - {names: "n[0-2]"}
  partitions:
    - {name: left, nodes: "n[0-1]"}
    - {name: right, nodes: "n[1-2]"}
steps:
  - submit: {job: a, nodes: 2}
  - expect: {job: a, state: running, partition: left, nodes: "n[0-1]"}
  - submit: {job: b, partition: right, nodes: 2}
  - expect: {job: b, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running, nodes: "n[1-2]"}
