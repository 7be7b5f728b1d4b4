schema: 1
name: requeue
about: A requeued job gives back what it held and runs again; with a hold, only once it is released.
cluster:
  nodes:
    - {names: n0, cpus: 2, gres: {gpu: 1}}
  licenses: {cad: 1}
steps:
  - submit: {job: a, gres: {gpu: 1}, licenses: {cad: 1}}
  - advance: 10m
  - requeue: a
  - advance: 5m
  - expect: {job: a, state: running}
  - requeue: {job: a, hold: true}
  - advance: 5m
  - expect: {job: a, state: held}
  - expect: {node: n0, state: idle}
  - release: a
  - advance: 5m
  - expect: {job: a, state: running}
