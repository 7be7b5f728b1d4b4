schema: 1
name: weighted-run-minutes-return
about: Run minutes are given back with the usage factor that they were taken with.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  qos: [{name: dear, usage_factor: 2}, {name: cheap, usage_factor: 0.5}]
steps:
  - submit: {job: a, qos: dear}
  - finish: a
