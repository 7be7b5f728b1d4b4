schema: 1
name: event-closes-after-crash-in-an-outage
about: A node returns while the database is stopped, and then the controller crashes. The event must still close.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - at: 10m
  - down: n4
  - stop_database
  - at: 20m
  - resume_node: n4
  - advance: 6m
  - crash
  - start_database
  - at: 2h
  - submit: {job: full, nodes: 4, cpus: 2, limit: 2h}
  - at: 3h
