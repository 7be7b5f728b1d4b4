schema: 1
name: seed-3-case-0
cluster:
  nodes:
    - {names: "n[020-024]", cpus: 1, memory: 1G}
steps:
  - submit: {job: j5, nodes: 5, epilog: held}
  - submit: {job: j7}
  - advance: 1h
