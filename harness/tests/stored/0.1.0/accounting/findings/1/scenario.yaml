schema: 1
name: seed-3-case-1
cluster:
  nodes:
    - {names: w3, cpus: 1, memory: 1G}
  accounting: true
steps:
  - down: w3
  - resume_node: w3
