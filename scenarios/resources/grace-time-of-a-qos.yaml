schema: 1
name: grace-time-of-a-qos
about: A victim runs on for the grace time of its QOS, and is then cancelled.
cluster:
  nodes:
    - {names: n0, cpus: 2}
  qos:
    - {name: normal, priority: 1, grace_time: 10m}
    - {name: high, priority: 10, preempts: normal}
  priority: {qos: 1000}
  preempt: {by: qos, mode: cancel}
steps:
  - submit: {job: victim, cpus: 2, limit: 3h}
  - advance: 5m
  - submit: {job: urgent, qos: high, cpus: 2}
  - advance: 8m
  - expect: {job: victim, state: running}
  - expect: {job: urgent, state: pending}
  - advance: 3m
  - advance: 2m
  - expect: {job: victim, state: preempted}
  - expect: {job: urgent, state: running}
