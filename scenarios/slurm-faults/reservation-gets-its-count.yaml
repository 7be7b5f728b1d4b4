schema: 1
name: reservation-gets-its-count
about: A reservation by count gets that many nodes, or is refused.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
steps:
  - drain: n1
  - reserve: {name: r, count: 2, duration: 1h}
