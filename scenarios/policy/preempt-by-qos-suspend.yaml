schema: 1
name: preempt-by-qos-suspend
about: A job in the way of a QOS that may preempt it is suspended, and continues afterwards.
cluster:
  nodes:
    - {names: n0, cpus: 2}
  partitions:                 # within one partition, Slurm would let the two jobs take turns
    - {name: low, tier: 1}
    - {name: high, tier: 2}
  qos:
    - {name: normal, priority: 1}
    - {name: high, priority: 10, preempts: normal}
  priority: {qos: 1000}
  preempt: {by: qos, mode: suspend}
steps:
  - submit: {job: victim, cpus: 2, limit: 3h}
  - advance: 5m
  - submit: {job: urgent, partition: high, qos: high, cpus: 2}
  - advance: 3m
  - expect: {job: urgent, state: running}
  - expect: {job: victim, state: suspended}
  - finish: urgent
  - advance: 5m
  - expect: {job: victim, state: running}
