schema: 1
name: job-that-never-accrued-leaves-no-count
about: A job that started over the limit on accruing jobs, and is requeued, is not left counted as accruing.
cluster:
  nodes:
    - {names: "n[1-2]"}
  accounts: [{name: lab, group: {accruing: 1}}]
steps:
  - submit: {job: a, nodelist: n1}
  - submit: {job: b, nodelist: n1}
  - submit: {job: c, nodelist: n2, limit: 5m, epilog: held}
  - cancel: b
  - requeue: c
  - end_epilog: c
