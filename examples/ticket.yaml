schema: 1
cluster:
  accounting: true
  nodes: [{names: "n[1-4]", cpus: 2}]
steps:
  - down: n1
  - submit: {job: wide, nodes: 4, cpus: 2, limit: 1h}
  - at: 2m
  - resume_node: n1
  - expect: {job: wide, latest_start: 3m}
  - at: 50m
  - finish: wide
  - reserve: {name: r, nodes: n1, start: 50m, duration: 10m}
  - at: 1h
  - expect: {books: {down: 240, within: 20}}
