schema: 1
name: node-added-in-an-outage
about: A node is added while the database is stopped. It counts from then, and queries find the job that follows.
cluster:
  accounting: true
  nodes:
    - {names: "n[2-4]", cpus: 2}
steps:
  - at: 6m
  - stop_database
  - add_nodes: {names: n1, cpus: 2}
  - submit: {job: a, nodelist: n2, runtime: 10m}
  - at: 12m
  - start_database
