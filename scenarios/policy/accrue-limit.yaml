schema: 1
name: accrue-limit
about: Only so many waiting jobs of a user gain priority with age, so another user's job gets its turn.
cluster:
  nodes:
    - {names: n0}
  users: [ann, bob]
  qos:
    - {name: normal, per_user: {accruing: 1}}
  priority: {age: 100000}
steps:
  - submit: {job: a, user: ann, limit: 8h}
  - submit: {job: ann1, user: ann}
  - submit: {job: ann2, user: ann}
  - advance: 1h
  - submit: {job: bob1, user: bob}
  - advance: 3h
  - finish: a
  - advance: 10m
  - expect: {job: ann1, state: running}
  - finish: ann1
  - advance: 2m
  - expect: {job: bob1, state: running}
  - expect: {job: ann2, state: pending}
