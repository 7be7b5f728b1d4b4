schema: 1
name: partition-max-time
about: A job whose limit is above its partition's maximum does not run there.
cluster:
  nodes:
    - {names: "n[0-1]"}
  partitions:
    - {name: debug, nodes: n0, max_time: 30m}
    - {name: batch, nodes: n1}
steps:
  - submit: {job: long, limit: 31m}
  - advance: 2m
  - expect: {node: n0, state: idle}
  - submit: {job: fits, limit: 30m}
  - advance: 2m
  - expect: {job: fits, state: running}
