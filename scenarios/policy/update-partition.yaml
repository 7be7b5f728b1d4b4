schema: 1
name: update-partition
about: A partition's new state and nodes take effect, and an update of one that does not exist is refused.
cluster:
  nodes:
    - {names: "n[0-1]"}
  partitions:
    - {name: batch, nodes: n0}
steps:
  - update_partition: {name: batch, state: down}
  - submit: {job: a}
  - advance: 2m
  - expect: {job: a, state: pending}
  - update_partition: {name: batch, nodes: n1, state: up}
  - advance: 2m
  - expect: {job: a, state: running, nodes: n1}
  - update_partition: {name: nosuch, state: down}
  - expect: {accepted: false}
  - update_partition: {name: batch, state: drain}
  - submit: {job: b}
  - expect: {accepted: false}
