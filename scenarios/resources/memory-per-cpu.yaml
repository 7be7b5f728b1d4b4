schema: 1
name: memory-per-cpu
about: Memory for each CPU adds up on a node, and keeps a job waiting beside free CPUs.
cluster:
  nodes:
    - {names: n0, cpus: 8, memory: 8G}
steps:
  - submit: {job: a, tasks: 3, memory_per_cpu: 2G}
  - submit: {job: b, cpus: 2, memory_per_cpu: 1G}
  - submit: {job: c, memory_per_cpu: 1500M}
  - restart
  - advance: 2m
  - expect: {job: b, state: running}
  - expect: {job: c, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: c, state: running}
