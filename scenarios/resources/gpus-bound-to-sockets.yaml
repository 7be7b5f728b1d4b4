schema: 1
name: gpus-bound-to-sockets
about: A job that enforces binding waits for CPUs on the socket of its GPU, and one that does not takes others.
cluster:
  nodes:
    - {names: g0, cpus: 8, sockets: 2, gres: {"gpu:a100": 2, "gpu:v100": 2}, gpu_sockets: [1, 1, 0, 0]}
steps:
  - submit: {job: first, tasks: 4, gpus_per_node: "a100:1", enforce_binding: true}
  - expect: {job: first, state: running}
  - submit: {job: loose, tasks: 2, gpus_per_node: "a100:1"}
  - expect: {job: loose, state: running}
  - finish: loose
  - submit: {job: bound, tasks: 2, gpus_per_node: "a100:1", enforce_binding: true}
  - restart
  - advance: 2m
  - expect: {job: bound, state: pending}
  - finish: first
  - advance: 2m
  - expect: {job: bound, state: running}
