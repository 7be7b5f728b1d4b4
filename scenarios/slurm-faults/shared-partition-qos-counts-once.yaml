schema: 1
name: shared-partition-qos-counts-once
about: A job that starts is taken once off a QOS that two of its other partitions share.
cluster:
  nodes:
    - {names: n1}
  partitions: [{name: main, tier: 2}, {name: left, tier: 1, qos: shared}, {name: right, tier: 1, qos: shared}]
  qos: [{name: shared}]
steps:
  - submit: {job: a, partition: [left], hold: true}
  - submit: {job: b, partition: [main, left, right]}
