schema: 1
name: run-minutes-survive-restart
about: A restart takes off no run minutes that a job has not used.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  accounts: [{name: lab}]
  priority: {age: 1000}
steps:
  - advance: 10m30s
  - submit: {job: a}
  - restart
  - advance: 2m
