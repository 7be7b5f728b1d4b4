schema: 1
name: partition-max-memory-per-cpu
about: A job past the largest memory for a CPU does not start, or is given the CPUs that make up for it.
cluster:
  nodes:
    - {names: n0, cpus: 8, memory: 16G}
  partitions:
    - {name: all, max_memory_per_cpu: 1G}
steps:
  - submit: {job: within, cpus: 2, memory_per_cpu: 1G}
  - expect: {job: within, state: running}
  - submit: {job: by-cpu, memory_per_cpu: 2G}
  - submit: {job: by-node, memory: 3G}
  - advance: 2m
