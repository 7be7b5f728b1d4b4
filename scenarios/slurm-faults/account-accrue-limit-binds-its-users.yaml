schema: 1
name: account-accrue-limit-binds-its-users
about: An account's limit on accruing jobs holds although its users have a limit of their own.
cluster:
  nodes:
    - {names: n1}
  accounts:
    - {name: lab, group: {accruing: 1}, per_user: {accruing: 2}}
steps:
  - submit: {job: a}
  - submit: {job: b}
  - submit: {job: c}
