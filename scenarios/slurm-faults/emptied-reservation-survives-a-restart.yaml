schema: 1
name: emptied-reservation-survives-a-restart
about: The scheduler starts again after a reservation was asked to give up all its nodes.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - reserve: {name: r, nodes: n1, duration: 1h}
  - update_reservation: {name: r, nodes: []}
  - restart
