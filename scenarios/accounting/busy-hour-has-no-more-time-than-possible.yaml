schema: 1
name: busy-hour-has-no-more-time-than-possible
about: An outage, a job on every CPU and a reservation follow each other, and fit into their hour.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - at: 100s
  - down: n1
  - submit: {job: a, nodes: 4, cpus: 2, limit: 1h}
  - at: 200s
  - resume_node: n1
  - at: 50m
  - finish: a
  - reserve: {name: r, nodes: n1, start: 50m, duration: 10m}
