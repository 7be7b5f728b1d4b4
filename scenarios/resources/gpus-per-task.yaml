schema: 1
name: gpus-per-task
about: Each task has its GPUs on its own node, so single GPUs on two nodes serve no task of two.
cluster:
  nodes:
    - {names: g0, cpus: 8, gres: {"gpu:a100": 5}}
    - {names: g1, cpus: 8, gres: {"gpu:a100": 3}}
steps:
  - submit: {job: a, tasks: 3, gpus_per_task: "a100:2"}
  - expect: {job: a, state: running, nodes: "g[0-1]"}
  - submit: {job: b, tasks: 1, gpus_per_task: 2}
  - restart
  - advance: 2m
  - expect: {job: b, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
