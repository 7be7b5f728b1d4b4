schema: 1
name: qos-priority
about: A later job with a better QOS goes first.
cluster:
  nodes:
    - {names: n0}
  qos:
    - {name: normal, priority: 1}
    - {name: urgent, priority: 10}
  priority: {qos: 1000}
steps:
  - submit: {job: a}
  - submit: {job: early}
  - submit: {job: late, qos: urgent}
  - finish: a
  - advance: 2m
  - expect: {job: late, state: running}
  - expect: {job: early, state: pending}
