schema: 1
name: completing-node-keeps-start
about: A node that is still completing must stay in the plan of the first waiting job.
cluster:
  nodes:
    - {names: "n[0-3]", cpus: 8, memory: 16G, gres: {gpu: 2}}
steps:
  - submit: {job: a, exclusive: true, nodelist: n0, limit: 1h, epilog: held}
  - submit: {job: b, exclusive: true, nodelist: n1, limit: 2h}
  - submit: {job: c, exclusive: true, nodelist: n2, limit: 3h}
  - submit: {job: d, exclusive: true, nodelist: n3, limit: 4h}
  - submit: {job: big, nodes: 3, exclusive: true, limit: 30m}
  - expect: {job: big, state: pending, start: 3h}
  - advance: 1h1m
