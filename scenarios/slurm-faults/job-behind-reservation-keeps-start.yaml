schema: 1
name: job-behind-reservation-keeps-start
about: A lower job does not delay one that waits for a reservation to end.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
steps:
  - reserve: {name: r, nodes: n1, start: 30m, duration: 20m}
  - submit: {job: big, nodes: 2, exclusive: true, limit: 2h}
  - advance: 2m
  - submit: {job: lower, limit: 10h}
