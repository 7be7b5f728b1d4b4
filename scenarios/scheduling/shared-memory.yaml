schema: 1
name: shared-memory
about: A node's memory is used up exactly, at sizes beyond 32 bits.
cluster:
  nodes:
    - {names: n0, cpus: 8, memory: 12G}
steps:
  - submit: {job: a, memory: 4G}
  - submit: {job: b, memory: 8G}
  - submit: {job: c, memory: 1M}
  - expect: {job: b, state: running}
  - expect: {job: c, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: c, state: running}
