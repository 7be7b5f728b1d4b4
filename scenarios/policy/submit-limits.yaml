schema: 1
name: submit-limits
about: A submission past a user's or an account's limit is refused, until a job leaves.
cluster:
  nodes:
    - {names: n0}
  users: [ann, bob]
  accounts:
    - {name: physics, per_user: {submitted: 2}, group: {submitted: 3}}
steps:
  - submit: {job: a, user: ann}
  - submit: {job: b, user: ann}
  - submit: {job: past-user, user: ann}
  - expect: {accepted: false}
  - submit: {job: c, user: bob}
  - expect: {accepted: true}
  - submit: {job: past-account, user: bob}
  - expect: {accepted: false}
  - cancel: b
  - submit: {job: d, user: ann}
  - expect: {accepted: true}
