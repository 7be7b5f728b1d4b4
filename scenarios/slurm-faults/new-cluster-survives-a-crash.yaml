schema: 1
name: new-cluster-survives-a-crash
about: A controller that is killed in its first minutes starts again.
cluster:
  nodes:
    - {names: n1}
  accounts: [{name: main}]
steps:
  - advance: 1m
  - crash
  - submit: {job: a}
  - expect: {job: a, state: running}
