schema: 1
name: limits-for-a-group
about: An account's jobs together hold no more GPUs of a type, licenses or nodes than its limits. A shared node counts once.
cluster:
  nodes:
    - {names: "g[0-1]", cpus: 8, gres: {"gpu:a100": 4, "gpu:v100": 2}}
  licenses: {cad: 5}
  accounts:
    - {name: physics, group: {"gres/gpu:a100": 2, license/cad: 2, nodes: 1}}
steps:
  - submit: {job: a, nodelist: g0, gres: {"gpu:a100": 2}, licenses: {cad: 2}}
  - submit: {job: other-type, nodelist: g0, gres: {"gpu:v100": 2}}
  - submit: {job: past-gpus, nodelist: g0, gres: {"gpu:a100": 1}}
  - submit: {job: past-licenses, nodelist: g0, licenses: {cad: 1}}
  - submit: {job: past-nodes, nodelist: g1}
  - restart
  - advance: 2m
  - expect: {job: other-type, state: running}
  - expect: {job: past-gpus, state: pending}
  - expect: {job: past-licenses, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: past-gpus, state: running}
  - expect: {job: past-licenses, state: running}
  - expect: {job: past-nodes, state: pending}
