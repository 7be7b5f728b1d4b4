schema: 1
name: partition-default-memory
about: A job that asks for no memory gets its partition's default, for the node or for each CPU.
cluster:
  nodes:
    - {names: n0, cpus: 8, memory: 8G}
  partitions:
    - {name: by-node, default_memory: 3G}
    - {name: by-cpu, default_memory_per_cpu: 2G}
    - {name: plain}
steps:
  - submit: {job: a, cpus: 2}
  - submit: {job: b, cpus: 2, partition: by-cpu}
  - submit: {job: small, partition: plain}
  - submit: {job: own, memory: 512M}
  - submit: {job: c}
  - restart
  - advance: 2m
  - expect: {job: small, state: running}
  - expect: {job: own, state: running}
  - expect: {job: c, state: pending}
  - finish: b
  - advance: 2m
  - expect: {job: c, state: running}
