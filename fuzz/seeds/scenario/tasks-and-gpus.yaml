schema: 1
cluster:
  nodes:
    - {names: "g[1-2]", cpus: 16, sockets: 2, threads: 2, memory: 64G, gres: {"gpu:a100": 4}, gpu_sockets: [0, 0, 1, 1], features: [a100]}
    - {names: "c[1-2]", cpus: 16, memory: 64G, weight: 10}
steps:
  - submit: {job: a, tasks: 6, cpus_per_task: 4, memory_per_cpu: 2G, gpus: 8, constraint: a100}
  - expect: {job: a, state: running}
