schema: 1
name: suspended-run-minutes-follow-limit
about: The run minutes of a suspended job follow a change of its limit.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  accounts: [{name: lab}]
  priority: {age: 1000}
steps:
  - submit: {job: a}
  - suspend: a
  - update: {job: a, limit: 30m}
