schema: 1
name: restart-counts-each-task-once
about: A restart counts each waiting task of an array once, also under a limit on accruing jobs.
cluster:
  nodes:
    - {names: n1}
  accounts: [{name: lab}]
steps:
  - submit: {job: first}
  - submit: {job: a, array: "0-1"}
  - set_limits: {account: lab, group: {accruing: 2}}
  - restart
