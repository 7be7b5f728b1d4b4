schema: 1
name: overlapping-and-maintenance-reservations
about: Reservations overlap each other and an outage, so a scheduler may count some time twice.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - reserve: {name: all, nodes: "n[1-4]", start: 1h, duration: 1h}
  - reserve: {name: again, nodes: "n[1-2]", start: 1h, duration: 30m, flags: overlap}
  - reserve: {name: repair, nodes: n3, start: 2h, duration: 1h, flags: maint}
  - at: 2h10m
  - down: n3
  - at: 2h40m
  - resume_node: n3
