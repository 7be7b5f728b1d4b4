schema: 1
name: constraint-with-counts
about: A job gets at least the counted nodes of each feature, and waits for them although others are free.
cluster:
  nodes:
    - {names: "n[0-2]", cpus: 4}
    - {names: "n[3-4]", cpus: 4, features: [big]}
    - {names: n5, cpus: 4, features: [fast]}
steps:
  - submit: {job: a, nodelist: n4, cpus: 4}
  - submit: {job: mixed, nodes: 3, constraint: "[big*2&fast*1]"}
  - advance: 2m
  - expect: {job: mixed, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: mixed, state: running, nodes: "n[3-5]"}
  - finish: mixed
  - submit: {job: one-fast, nodes: 2, exclude: "n[1-4]", constraint: "fast*1"}
  - advance: 2m
  - expect: {job: one-fast, state: running, nodes: "n[0,5]"}
