schema: 1
name: seed-3-case-1
cluster:
  nodes:
    - {names: n008, cpus: 1, memory: 1G}
  pools:
    - {name: pool1, granularity: 159G, granules: 1}
steps:
  - submit: {job: j1, buffer: {size: 1G}}
  - restart
