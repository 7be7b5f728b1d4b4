schema: 1
name: cancelled-job-stops-accruing
about: A job that is cancelled while it is held no longer counts as accruing.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  accounts: [{name: lab}]
steps:
  - reserve: {name: r, nodes: n1, start: 1h, duration: 1h}
  - submit: {job: a, reservation: r}
  - delete_reservation: r
  - cancel: a
