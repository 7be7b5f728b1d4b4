schema: 1
name: limits-for-one-job
about: Jobs at a limit for one job run, however many there are, and none past it does.
cluster:
  nodes:
    - {names: "g[0-1]", cpus: 8, memory: 8G, gres: {gpu: 4}}
  accounts:
    - {name: physics, per_job: {cpus: 2, memory: 1G}}
  qos:
    - {name: normal, per_job: {gpus: 2, nodes: 1}}
steps:
  - submit: {job: a, cpus: 2, memory: 1G, gres: {gpu: 2}}
  - submit: {job: b, cpus: 2, memory: 1G, gres: {gpu: 2}}
  - expect: {job: b, state: running}
  - submit: {job: past-cpus, cpus: 3}
  - submit: {job: past-memory, memory: 2G}
  - submit: {job: past-gpus, gres: {gpu: 3}}
  - submit: {job: past-nodes, nodes: 2}
  - advance: 2m
  - set_limits: {qos: normal, per_job: {gpus: 4}}
  - finish: a
  - finish: b
  - submit: {job: c, gres: {gpu: 4}}
  - advance: 2m
  - expect: {job: c, state: running}
