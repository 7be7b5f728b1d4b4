schema: 1
name: seed-3-case-0
cluster:
  nodes:
    - {names: "bgp[000,100,200]", cpus: 2048, memory: 1G}
  bluegene: {model: p}
steps:
  - submit: {job: j4, cnodes: 1}
  - advance: 1m
  - submit: {job: j6, cnodes: 1}
  - submit: {job: j7, cnodes: 1270}
