schema: 1
name: reservations-survive-an-upgrade
about: A reservation in use and one that lies ahead keep their nodes, times and owners.
cluster:
  nodes:
    - {names: "n[0-1]"}
  users: [ann, bob]
steps:
  - reserve: {name: now, nodes: n0, duration: 3h, users: ann}
  - reserve: {name: later, nodes: n1, start: 1h, duration: 1h, users: ann}
  - submit: {job: inside, user: ann, reservation: now, limit: 2h}
  - submit: {job: booked, user: ann, reservation: later, limit: 30m}
  - submit: {job: stranger, user: bob, limit: 90m}
  - upgrade
  - expect: {job: inside, state: running, nodes: n0}
  - at: 62m
  - expect: {job: booked, state: running, nodes: n1}
  - expect: {job: stranger, state: pending}
  - at: 2h3m
  - expect: {job: stranger, state: running}
