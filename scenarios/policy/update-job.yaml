schema: 1
name: update-job
about: A waiting job runs with its new partition, size, memory and QOS, and a running job takes a new limit.
cluster:
  nodes:
    - {names: "n[0-2]", memory: 8G}
  partitions:
    - {name: one, nodes: n0}
    - {name: two, nodes: "n[1-2]"}
  qos:
    - {name: normal, group: {jobs: 1}}
    - {name: other}
steps:
  - submit: {job: a, hold: true}
  - update: {job: a, partition: two}
  - update: {job: a, nodes: 2, memory: 4G}
  - update: {job: a, qos: other}
  - release: a
  - advance: 2m
  - expect: {job: a, state: running, partition: two, nodes: "n[1-2]"}
  - update: {job: a, limit: 2h}
  - expect: {job: a, limit: 2h}
  - submit: {job: b}
  - advance: 2m
  - expect: {job: b, state: running}
