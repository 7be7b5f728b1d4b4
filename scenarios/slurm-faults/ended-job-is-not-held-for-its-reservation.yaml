schema: 1
name: ended-job-is-not-held-for-its-reservation
about: A job that has ended stays so through a restart, although its user has lost the reservation in which it ran.
cluster:
  nodes:
    - {names: n1}
  users: [ann, bob]
steps:
  - reserve: {name: r, nodes: n1, duration: 3h, users: [ann]}
  - submit: {job: a, user: ann, reservation: r}
  # With a second user, the reproducer does not make ann the administrator.
  - submit: {job: b, user: bob, hold: true}
  - finish: a
  - update_reservation: {name: r, users: [bob]}
  - restart
