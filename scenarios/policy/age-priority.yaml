schema: 1
name: age-priority
about: A job that has waited long enough goes before a new job with a better QOS.
cluster:
  nodes:
    - {names: n0}
  qos:
    - {name: normal, priority: 1}
    - {name: urgent, priority: 10}
  priority: {age: 10000, qos: 1000}
steps:
  - submit: {job: a, limit: 1d}
  - submit: {job: old}
  - advance: 12h
  - submit: {job: new, qos: urgent}
  - advance: 10m
  - finish: a
  - advance: 2m
  - expect: {job: old, state: running}
  - expect: {job: new, state: pending}
