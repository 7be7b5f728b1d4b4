schema: 1
name: constraint-same-on-all
about: A job that wants one rack waits while its free nodes are in two.
cluster:
  nodes:
    - {names: "n[0-1]", features: [rack1]}
    - {names: "n[2-3]", features: [rack2]}
steps:
  - submit: {job: a, nodelist: n0}
  - submit: {job: b, nodelist: n3}
  - submit: {job: pair, nodes: 2, constraint: "[rack1|rack2]"}
  - advance: 2m
  - expect: {job: pair, state: pending}
  - finish: b
  - advance: 2m
  - expect: {job: pair, state: running, nodes: "n[2-3]"}
