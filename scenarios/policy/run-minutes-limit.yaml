schema: 1
name: run-minutes-limit
about: A job waits until the CPU minutes that running jobs have left make room for its own.
cluster:
  nodes:
    - {names: n0, cpus: 8}
  qos:
    - {name: normal, group: {run-minutes: 180}}
  priority: {age: 1000}       # Slurm counts run minutes down only under multifactor priority
steps:
  - submit: {job: a, cpus: 2, limit: 1h}
  - submit: {job: b, cpus: 2, limit: 1h}
  - at: 20m
  - expect: {job: b, state: pending}
  - at: 45m
  - at: 50m
  - expect: {job: b, state: running}
