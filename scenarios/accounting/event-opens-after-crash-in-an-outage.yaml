schema: 1
name: event-opens-after-crash-in-an-outage
about: A node goes down while the database is stopped, and then the controller crashes. The node must still get its event.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - at: 10m
  - stop_database
  - at: 20m
  - down: n4
  - advance: 6m
  - crash
  - start_database
  - at: 2h
