schema: 1
name: several-qos
about: A job with two QOS runs in the one that has room, and waits while neither has.
cluster:
  nodes:
    - {names: n0, cpus: 8}
  qos:
    - {name: gold, group: {jobs: 1}}
    - {name: silver, group: {jobs: 1}}
steps:
  - submit: {job: a, qos: gold}
  - submit: {job: b, qos: [gold, silver]}
  - advance: 2m
  - expect: {job: b, state: running}
  - submit: {job: c, qos: [gold, silver]}
  - advance: 2m
  - expect: {job: c, state: pending}
  - finish: b
  - advance: 2m
  - expect: {job: c, state: running}
