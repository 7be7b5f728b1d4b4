schema: 1
name: preemption-spares-a-job
about: A preemptor for which the larger of two jobs makes room leaves the smaller running.
cluster:
  nodes:
    - {names: n0, cpus: 4}
  partitions:
    - {name: low}
    - {name: high, tier: 1}
  preempt: {by: partition, mode: cancel}
steps:
  - submit: {job: large, cpus: 3}
  - submit: {job: small}
  - submit: {job: urgent, cpus: 3, partition: high}
  - advance: 3m
  - expect: {job: urgent, state: running}
  - expect: {job: small, state: running}
