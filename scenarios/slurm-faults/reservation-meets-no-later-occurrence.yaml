schema: 1
name: reservation-meets-no-later-occurrence
about: A reservation is refused if a recurring one has its node then, however far ahead that is.
cluster:
  nodes:
    - {names: n1}
steps:
  - reserve: {name: r1, nodes: n1, start: 34h, duration: 1h, flags: [daily]}
  - reserve: {name: r2, nodes: n1, start: 274h, duration: 1h}
