schema: 1
name: records-wait-for-the-database
about: Jobs start and end, and a node goes down, while the database is stopped and the controller restarts.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - submit: {job: a, runtime: 20m}
  - stop_database
  - submit: {job: b, nodes: 2, runtime: 10m}
  - down: n4
  - advance: 30m
  - restart
  - resume_node: n4
  - at: 90m
  - start_database
