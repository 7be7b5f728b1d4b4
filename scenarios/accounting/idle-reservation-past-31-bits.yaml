schema: 1
name: idle-reservation-past-31-bits
about: The owner of 600,000 CPUs that are reserved for an hour is charged 2,160,000,000 CPU-seconds.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-10]", cpus: 60000}
steps:
  - reserve: {name: r, nodes: "n[1-10]", start: 1h, duration: 1h}
  - at: 2h
