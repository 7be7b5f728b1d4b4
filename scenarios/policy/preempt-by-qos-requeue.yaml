schema: 1
name: preempt-by-qos-requeue
about: A job in the way of a QOS that may preempt it is requeued, and runs again afterwards.
cluster:
  nodes:
    - {names: n0, cpus: 2}
  qos:
    - {name: normal, priority: 1}
    - {name: high, priority: 10, preempts: normal}
  priority: {qos: 1000}
  preempt: {by: qos, mode: requeue}
steps:
  - submit: {job: victim, cpus: 2, limit: 3h}
  - advance: 5m
  - submit: {job: urgent, qos: high, cpus: 2}
  - advance: 3m
  - expect: {job: urgent, state: running}
  - expect: {job: victim, state: pending}
  - finish: urgent
  - advance: 5m
  - expect: {job: victim, state: running}
