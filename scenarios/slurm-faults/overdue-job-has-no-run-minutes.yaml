schema: 1
name: overdue-job-has-no-run-minutes
about: A job that is past its limit has no run minutes to give back when the limit is changed.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  accounts: [{name: lab}]
  priority: {age: 1000}
steps:
  - submit: {job: a, limit: 10m}
  - at: 9m50s
  - at: 10m4s
  - update: {job: a, limit: 20m}
