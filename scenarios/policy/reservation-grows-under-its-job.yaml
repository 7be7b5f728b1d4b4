schema: 1
name: reservation-grows-under-its-job
about: A reservation can be made longer while its own job runs in it.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - reserve: {name: r, nodes: n1, duration: 1h}
  - submit: {job: a, reservation: r, limit: 30m}
  - advance: 5m
  - update_reservation: {name: r, duration: 2h}
