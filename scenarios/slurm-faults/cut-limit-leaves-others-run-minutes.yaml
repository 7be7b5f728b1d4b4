schema: 1
name: cut-limit-leaves-others-run-minutes
about: A job whose limit is cut to less than it has run gives back its own run minutes, and no other job's.
cluster:
  nodes:
    - {names: "n[1-2]"}
  priority: {age: 1000}
steps:
  - submit: {job: a, limit: 1h}
  - submit: {job: b, limit: 1h}
  - at: 50m
  - update: {job: a, limit: 5m}
  - advance: 2m
