schema: 1
name: accounts-share-a-whole-reservation
about: A job uses a part of a reservation, and the owner's two accounts share all the rest.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
  accounts:
    - {name: a1}
    - {name: a2}
steps:
  - reserve: {name: r, nodes: "n[1-2]", start: 10m, duration: 20m}
  - at: 700s
  - submit: {job: a, account: a1, reservation: r, limit: 10m}
  - at: 1001s
  - finish: a
