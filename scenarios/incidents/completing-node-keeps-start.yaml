schema: 1
name: completing-node-keeps-start
about: A node that is still completing must stay in the plan of the first waiting job.
cluster:
  nodes:                      # the order given is the order declared to the scheduler
    - {names: "n[0-3]", cpus: 8, memory: 16G, gres: {gpu: 2}}
steps:
  - submit: {job: a, nodelist: n0, exclusive: true, limit: 1h, epilog: held}
  - submit: {job: b, nodelist: n1, exclusive: true, limit: 2h}
  - submit: {job: c, nodelist: n2, exclusive: true, limit: 3h}
  - submit: {job: d, nodelist: n3, exclusive: true, limit: 4h}
  - submit: {job: big, nodes: 3, exclusive: true, limit: 30m}
  - expect: {job: big, state: pending, start: 3h}
  - advance: 61m
  - expect: {job: a, state: completing}
  - expect: {job: big, state: pending, start: 3h}
  - end_epilog: a
  - advance: 2h
  - expect: {job: big, state: running}
