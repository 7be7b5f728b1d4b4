schema: 1
name: new-qos-keeps-the-time-limit
about: A waiting job keeps its time limit when it is moved to another QOS.
cluster:
  nodes:
    - {names: n1}
  qos: [{name: normal}, {name: other}]
steps:
  - submit: {job: a, limit: 1h, hold: true}
  - update: {job: a, qos: other}
