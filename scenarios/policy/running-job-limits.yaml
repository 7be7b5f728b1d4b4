schema: 1
name: running-job-limits
about: Limits on running jobs hold for each user, each account and the whole of a QOS.
needs: [unplanned-limits]
cluster:
  nodes:
    - {names: n0, cpus: 8}
  users: [ann, bob, cy]
  accounts:
    - {name: physics}
    - {name: biology}
  qos:
    - {name: normal, per_user: {jobs: 1}, per_account: {jobs: 2}, group: {jobs: 3}}
steps:
  - submit: {job: a, user: ann}
  - submit: {job: same-user, user: ann, account: biology}
  - submit: {job: b, user: bob}
  - submit: {job: same-account, user: cy}
  - advance: 2m
  - expect: {job: b, state: running}
  - expect: {job: same-user, state: pending}
  - expect: {job: same-account, state: pending}
  - submit: {job: c, user: cy, account: biology}
  - advance: 2m
  - expect: {job: c, state: running}
  - finish: a
  - advance: 2m
  - expect: {job: same-user, state: running}
