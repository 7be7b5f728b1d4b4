schema: 1
name: controller-crash
about: A controller that is killed keeps all that is not recent.
cluster:
  nodes:
    - {names: "n[0-1]", gres: {gpu: 1}}
  licenses: {cad: 1}
steps:
  - submit: {job: a, nodelist: n0, gres: {gpu: 1}, licenses: {cad: 1}}
  - submit: {job: b, licenses: {cad: 1}}
  - drain: n1
  - advance: 10m
  - crash
  - expect: {job: a, state: running, nodes: n0}
  - expect: {job: b, state: pending}
  - expect: {node: n1, state: drain}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
