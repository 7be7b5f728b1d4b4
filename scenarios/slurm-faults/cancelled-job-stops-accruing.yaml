schema: 1
name: cancelled-job-stops-accruing
about: A job that is cancelled no longer counts as accruing, even after an update that no node could meet.
cluster:
  nodes:
    - {names: n1, memory: 1G}
  accounts: [{name: lab}]
steps:
  - submit: {job: a}
  - submit: {job: b}
  - update: {job: b, memory: 2G}
  - cancel: b
