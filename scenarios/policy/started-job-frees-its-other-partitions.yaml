schema: 1
name: started-job-frees-its-other-partitions
about: A job that starts in one of its partitions no longer holds up jobs in the others.
cluster:
  nodes:
    - {names: "n[0-3]", cpus: 2}
  backfill: none
  partitions:
    - {name: left, nodes: "n[0-1]"}
    - {name: right, nodes: "n[2-3]"}
steps:
  - submit: {job: a}
  - submit: {job: wide, nodes: 2, cpus: 2, partition: [left, right]}
  - submit: {job: b}
  - advance: 5m
  - expect: {job: wide, state: running, partition: right}
  - expect: {job: b, state: running}
