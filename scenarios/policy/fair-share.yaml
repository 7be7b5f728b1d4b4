schema: 1
name: fair-share
about: The account that has used nothing goes before the one that has had the cluster to itself.
cluster:
  nodes:
    - {names: n0}
  users: [ann, bob]
  accounts:
    - {name: heavy, users: ann}
    - {name: light, users: bob}
  priority: {fair_share: 10000}
steps:
  - submit: {job: a, user: ann, limit: 4h, runtime: 3h}
  - at: 3h10m
  - submit: {job: b, user: ann}
  - submit: {job: early, user: ann}
  - submit: {job: late, user: bob}
  - advance: 10m
  - advance: 10m
  - finish: b
  - advance: 2m
  - expect: {job: late, state: running}
  - expect: {job: early, state: pending}
