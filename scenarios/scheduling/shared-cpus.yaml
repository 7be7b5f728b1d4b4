schema: 1
name: shared-cpus
about: Jobs share a node's CPUs, and an exclusive job waits until it is empty.
cluster:
  nodes:
    - {names: n0, cpus: 4}
steps:
  - submit: {job: a, cpus: 3}
  - expect: {node: n0, state: mixed}
  - submit: {job: b, cpus: 1}
  - expect: {node: n0, state: allocated}
  - submit: {job: alone, exclusive: true}
  - finish: a
  - advance: 2m
  - expect: {job: alone, state: pending}
  - finish: b
  - advance: 2m
  - expect: {job: alone, state: running}
  - expect: {node: n0, state: allocated}
