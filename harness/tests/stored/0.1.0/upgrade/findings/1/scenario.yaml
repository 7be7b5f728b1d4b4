schema: 1
name: seed-3-case-1
cluster:
  nodes:
    - {names: n008, cpus: 1, memory: 1G}
  licenses: {lic1: 1}
steps:
  - submit: {job: j5, licenses: {lic1: 1}}
  - upgrade
