schema: 1
name: cancelled-job-that-never-accrued-leaves-no-count
about: A job that was cancelled before its begin time, and is requeued after it, is not counted as accruing while it must wait.
cluster:
  nodes:
    - {names: n1}
  accounts: [{name: lab}]
steps:
  - submit: {job: a, begin: 10m}
  - cancel: a
  - advance: 1h
  - requeue: a
