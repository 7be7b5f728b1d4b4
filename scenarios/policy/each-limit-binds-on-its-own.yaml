schema: 1
name: each-limit-binds-on-its-own
about: A QOS's limit for each user does not lift its account's limit for the group.
cluster:
  nodes:
    - {names: n1, cpus: 4}
  accounts:
    - {name: lab, group: {jobs: 1}}
  qos:
    - {name: normal, per_user: {jobs: 3}}
steps:
  - submit: {job: a}
  - submit: {job: b}
  - advance: 5m
  - expect: {job: b, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
