schema: 1
name: gpus-per-job
about: A job's GPUs come from as many nodes as it takes, and only of the type that it names.
cluster:
  nodes:
    - {names: g0, cpus: 4, gres: {"gpu:v100": 4}}
    - {names: g1, cpus: 4, gres: {"gpu:a100": 4}}
    - {names: g2, cpus: 4, gres: {"gpu:a100": 2}}
steps:
  - submit: {job: typed, gpus: "a100:5"}
  - expect: {job: typed, state: running, nodes: "g[1-2]"}
  - submit: {job: any, gpus: 6}
  - restart
  - advance: 2m
  - expect: {job: any, state: pending}
  - finish: typed
  - advance: 2m
  - expect: {job: any, state: running}
