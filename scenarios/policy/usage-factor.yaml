schema: 1
name: usage-factor
about: A usage factor of two makes each job count double toward the limit on run minutes.
cluster:
  nodes:
    - {names: n0, cpus: 8}
  qos:
    - {name: costly, usage_factor: 2, group: {run-minutes: 150}}
  priority: {age: 1000}
steps:
  - submit: {job: a, qos: costly, limit: 1h}
  - submit: {job: b, qos: costly, limit: 1h}
  - advance: 5m
  - expect: {job: a, state: running}
  - expect: {job: b, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
