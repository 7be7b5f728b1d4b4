schema: 1
name: removed-node-frees-its-jobs-buffer
about: A job that is requeued because its node was removed stages out, and gives its buffer back.
cluster:
  nodes:
    - {names: "n[1-2]"}
  pools:
    - {name: fast, granularity: 1G, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 1G}}
  - advance: 1m
  - remove_nodes: n1
  - advance: 1h
