schema: 1
name: outage-before-a-reservation
about: A node that is down for 100 s, and reserved much later in the hour, is down for 100 s.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - at: 100s
  - down: n1
  - at: 200s
  - resume_node: n1
  - at: 50m
  - reserve: {name: r, nodes: n1, start: 50m, duration: 5m}
