schema: 1
name: reservation-replaces-down-node
about: With replace-down, a reservation swaps a node that goes down for an idle one.
cluster:
  nodes:
    - {names: "n[0-1]"}
steps:
  - submit: {job: a, nodelist: n1}
  - reserve: {name: r, count: 1, duration: 3h, flags: replace-down}
  - expect: {reservation: r, nodes: n0}
  - finish: a
  - down: n0
  - advance: 5m
  - expect: {reservation: r, nodes: n1}
