schema: 1
name: reservation-moved-in-an-outage
about: A reservation is put off while the database is stopped. Its first time, which has passed by the restart, counts for nothing.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - reserve: {name: r, nodes: n1, start: 40m, duration: 10m}
  - stop_database
  - update_reservation: {name: r, start: 3h}
  - at: 55m
  - start_database
