schema: 1
name: update-and-delete-reservation
about: A reservation's new nodes and start read back after a restart, and deleting it frees the nodes.
cluster:
  nodes:
    - {names: "n[0-1]"}
steps:
  - reserve: {name: r, nodes: n0, start: 1h, duration: 2h}
  - update_reservation: {name: r, nodes: "n[0-1]"}
  - update_reservation: {name: r, start: 30m}
  - restart
  - expect: {reservation: r, nodes: "n[0-1]", start: 30m}
  - submit: {job: a}
  - advance: 2m
  - expect: {job: a, state: pending}
  - delete_reservation: r
  - advance: 2m
  - expect: {reservation: r, state: gone}
  - expect: {job: a, state: running}
