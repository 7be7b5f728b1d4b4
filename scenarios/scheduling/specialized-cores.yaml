schema: 1
name: specialized-cores
about: Cores that are kept for the system go to no job.
cluster:
  nodes:
    - {names: n0, cpus: 8, specialized: 2}
steps:
  - submit: {job: a, cpus: 6}
  - expect: {job: a, state: running}
  - expect: {node: n0, state: allocated}
  - submit: {job: b}
  - expect: {job: b, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
