schema: 1
name: suspended-time-in-a-reservation-is-not-allocated
about: A job in a reservation that ignores jobs is suspended for six minutes, in which it uses no CPU.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - reserve: {name: r, nodes: n1, duration: 50m, flags: ignore-jobs}
  - submit: {job: a, cpus: 2, reservation: r, limit: 20m}
  - at: 1m
  - suspend: a
  - at: 7m
  - resume: a
