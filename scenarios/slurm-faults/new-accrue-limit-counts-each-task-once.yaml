schema: 1
name: new-accrue-limit-counts-each-task-once
about: The waiting tasks of an array count once as accruing after a limit on accruing jobs is set.
cluster:
  nodes:
    - {names: n1}
  accounts: [{name: lab}]
steps:
  - submit: {job: first}
  - submit: {job: a, array: "0-1"}
  - advance: 1m
  - set_limits: {account: lab, group: {accruing: 3}}
  - advance: 1m
