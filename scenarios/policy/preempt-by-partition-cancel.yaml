schema: 1
name: preempt-by-partition-cancel
about: A job in the way of a higher tier is cancelled.
cluster:
  nodes:
    - {names: n0, cpus: 2}
  partitions:
    - {name: low, tier: 1}
    - {name: high, tier: 2}
  preempt: {by: partition, mode: cancel}
steps:
  - submit: {job: victim, cpus: 2, limit: 3h}
  - advance: 5m
  - submit: {job: urgent, partition: high, cpus: 2}
  - advance: 3m
  - expect: {job: urgent, state: running}
  - expect: {job: victim, state: preempted}
  - finish: urgent
  - advance: 5m
  - expect: {job: victim, state: preempted}
