schema: 1
name: exclusive-partition
about: In an exclusive partition every job gets whole nodes.
cluster:
  nodes:
    - {names: n0, cpus: 4}
  partitions:
    - {name: shared}
    - {name: whole, exclusive: true}
steps:
  - submit: {job: a, partition: whole}
  - submit: {job: b}
  - expect: {node: n0, state: allocated}
  - expect: {job: b, state: pending}
