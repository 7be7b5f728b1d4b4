schema: 1
name: reservation-by-list
about: Reserved nodes serve their owner alone, and no job runs into the reservation.
cluster:
  nodes:
    - {names: n0}
  users: [ann, bob]
steps:
  - reserve: {name: r, nodes: n0, start: 1h, duration: 1h, users: ann}
  - submit: {job: long, user: bob, limit: 90m}
  - submit: {job: owner, user: ann, reservation: r, limit: 30m}
  - submit: {job: stranger, user: bob, reservation: r, limit: 30m}
  - expect: {accepted: false}
  - at: 62m
  - expect: {job: owner, state: running}
  - at: 110m
  - expect: {job: long, state: pending}
  - at: 2h3m
  - expect: {job: long, state: running}
