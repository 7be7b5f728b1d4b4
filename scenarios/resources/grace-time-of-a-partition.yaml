schema: 1
name: grace-time-of-a-partition
about: A victim runs on for its partition's grace time, and is then requeued.
cluster:
  nodes:
    - {names: n0, cpus: 2}
  partitions:
    - {name: low, grace_time: 10m}
    - {name: high, tier: 1}
  preempt: {by: partition, mode: requeue}
steps:
  - submit: {job: victim, cpus: 2, limit: 3h}
  - advance: 5m
  - submit: {job: urgent, partition: high, cpus: 2}
  - advance: 8m
  - expect: {job: victim, state: running}
  - expect: {job: urgent, state: pending}
  - advance: 3m
  - advance: 2m
  - expect: {job: victim, state: pending}
  - expect: {job: urgent, state: running}
