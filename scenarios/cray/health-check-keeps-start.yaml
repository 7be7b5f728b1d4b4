schema: 1
name: health-check-keeps-start
about: A node in its health check reads idle, and must stay in the plan of the first waiting job (Slurm ticket 2350).
cluster:
  nodes:
    - {names: "n[0-3]", cpus: 8, memory: 16G}
steps:
  - submit: {job: a, nodelist: n0, exclusive: true, limit: 1h, health_check: held}
  - submit: {job: b, nodelist: n1, exclusive: true, limit: 2h}
  - submit: {job: c, nodelist: n2, exclusive: true, limit: 3h}
  - submit: {job: d, nodelist: n3, exclusive: true, limit: 4h}
  - submit: {job: big, nodes: 3, exclusive: true, limit: 30m}
  - expect: {job: big, state: pending, start: 3h}
  - advance: 61m
  - expect: {job: a, state: cleaning}
  - expect: {node: n0, state: idle}
  - expect: {job: big, state: pending, start: 3h}
  - end_health_check: a
  - advance: 2h
  - expect: {job: big, state: running}
