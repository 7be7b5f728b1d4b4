schema: 1
name: usage-factor-below-one
about: With a usage factor of a half, two jobs fit into run minutes that would otherwise hold one.
cluster:
  nodes:
    - {names: n0, cpus: 8}
  qos:
    - {name: cheap, usage_factor: 0.5, group: {run-minutes: 100}}
  priority: {age: 1000}
steps:
  - submit: {job: a, qos: cheap, limit: 1h}
  - submit: {job: b, qos: cheap, limit: 1h}
  - advance: 2m
  - expect: {job: b, state: running}
