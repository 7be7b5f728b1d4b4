schema: 1
name: remove-partition
about: Removing a partition ends its jobs, frees their nodes and leaves the other partition alone.
cluster:
  nodes:
    - {names: "n[0-1]"}
  partitions:
    - {name: batch}
    - {name: old}
steps:
  - submit: {job: stays, nodelist: n0}
  - submit: {job: goes, partition: old, nodelist: n1}
  - remove_partition: old
  - advance: 2m
  - expect: {job: stays, state: running}
  - submit: {job: late, partition: old}
  - expect: {accepted: false}
  - submit: {job: next}
  - advance: 2m
  - expect: {job: next, state: running, nodes: n1}
