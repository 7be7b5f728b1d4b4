schema: 1
name: partition-max-memory
about: A job past one partition's largest memory runs in its other partition.
cluster:
  nodes:
    - {names: "n[0-1]", cpus: 4, memory: 8G}
  partitions:
    - {name: small, nodes: n0, tier: 2, max_memory: 2G}
    - {name: large, nodes: n1, tier: 1}
steps:
  - submit: {job: within, memory: 2G, partition: [small, large]}
  - expect: {job: within, state: running, partition: small}
  - submit: {job: past, memory: 3G, partition: [small, large]}
  - advance: 2m
  - expect: {job: past, state: running, partition: large}
  - submit: {job: nowhere, memory: 3G}
  - advance: 2m
