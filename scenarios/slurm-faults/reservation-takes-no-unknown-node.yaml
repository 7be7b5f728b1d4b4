schema: 1
name: reservation-takes-no-unknown-node
about: An update that names a node which is not there does not succeed with other nodes than it named.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - reserve: {name: r, nodes: n1, duration: 1h, users: [user]}
  - update_reservation: {name: r, nodes: "n[1-2],nosuch"}
