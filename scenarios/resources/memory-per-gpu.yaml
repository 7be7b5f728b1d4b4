schema: 1
name: memory-per-gpu
about: Memory for each GPU adds up on a node, and keeps a job waiting beside a free GPU.
cluster:
  nodes:
    - {names: g0, cpus: 8, memory: 8G, gres: {gpu: 4}}
steps:
  - submit: {job: a, gpus: 2, memory_per_gpu: 3G}
  - submit: {job: b, gres: {gpu: 1}, memory_per_gpu: 2G}
  - submit: {job: c, gpus_per_node: 1, memory_per_gpu: 1G}
  - restart
  - advance: 2m
  - expect: {job: b, state: running}
  - expect: {job: c, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: c, state: running}
