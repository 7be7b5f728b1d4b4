schema: 1
name: restart-counts-job-beside-a-resumed-one
about: After a restart, a job that shares one CPU with a resumed job is still counted on its other nodes.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a}
  - suspend: a
  - submit: {job: b, nodes: 2}
  - resume: a
  - restart
