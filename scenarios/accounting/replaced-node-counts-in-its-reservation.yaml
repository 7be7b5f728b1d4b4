schema: 1
name: replaced-node-counts-in-its-reservation
about: A reserved node goes down and another takes its place, so the reservation keeps its size.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - reserve: {name: r, count: 1, duration: 30m, flags: replace-down}
  - at: 10m
  - down: n1
