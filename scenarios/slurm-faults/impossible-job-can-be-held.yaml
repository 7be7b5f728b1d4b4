schema: 1
name: impossible-job-can-be-held
about: A job that no nodes could run can be held like any other.
cluster:
  nodes:
    - {names: "n[1-2]"}
  partitions:
    - {name: p}
steps:
  - submit: {job: a, nodes: 2, begin: 1h}
  - update_partition: {name: p, nodes: n1}
  - hold: a
