schema: 1
name: typed-gres
about: A request for a type of GRES gets that type, and one without a type gets any.
cluster:
  nodes:
    - {names: n0, cpus: 4, gres: {"gpu:a100": 1}}
    - {names: n1, cpus: 4, gres: {"gpu:v100": 2}}
steps:
  - submit: {job: a, gres: {"gpu:a100": 1}}
  - expect: {job: a, state: running, nodes: n0}
  - submit: {job: any, gres: {gpu: 1}}
  - expect: {job: any, state: running, nodes: n1}
  - submit: {job: b, gres: {"gpu:a100": 1}}
  - expect: {job: b, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running, nodes: n0}
