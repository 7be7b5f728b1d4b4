schema: 1
name: waiting-job-shows-its-new-size
about: A job that has waited through a restart shows the node count that an update gives it.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, begin: 1h}
  - restart
  - update: {job: a, nodes: 2}
