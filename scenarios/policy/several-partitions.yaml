schema: 1
name: several-partitions
about: A job that is sent to two partitions runs in the one that has room.
cluster:
  nodes:
    - {names: "n[0-1]"}
  partitions:
    - {name: one, nodes: n0}
    - {name: two, nodes: n1}
steps:
  - submit: {job: a}
  - submit: {job: b, partition: [one, two]}
  - advance: 2m
  - expect: {job: b, state: running, partition: two, nodes: n1}
  - restart
  - expect: {job: b, state: running, partition: two}
