schema: 1
name: large-memory-reads-back
about: A request for 2^24 + 1 MiB reads back.
cluster:
  nodes:
    - {names: n1, memory: 32T}
steps:
  - submit: {job: a, memory: 16777217M}
