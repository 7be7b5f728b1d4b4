schema: 1
name: weighted-run-minutes-follow-limit
about: A change of a running job's limit changes its run minutes by the usage factor.
cluster:
  nodes:
    - {names: n1}
  qos: [{name: dear, usage_factor: 2}]
  priority: {age: 1000}
steps:
  - submit: {job: a, qos: dear}
  - update: {job: a, limit: 10m}
