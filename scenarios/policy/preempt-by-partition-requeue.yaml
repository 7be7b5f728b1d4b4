schema: 1
name: preempt-by-partition-requeue
about: A job in the way of a higher tier is requeued, and runs again afterwards.
cluster:
  nodes:
    - {names: n0, cpus: 2}
  partitions:
    - {name: low, tier: 1}
    - {name: high, tier: 2}
  preempt: {by: partition, mode: requeue}
steps:
  - submit: {job: victim, cpus: 2, limit: 3h}
  - advance: 5m
  - submit: {job: urgent, partition: high, cpus: 2}
  - advance: 3m
  - expect: {job: urgent, state: running}
  - expect: {job: victim, state: pending}
  - finish: urgent
  - advance: 5m
  - expect: {job: victim, state: running}
