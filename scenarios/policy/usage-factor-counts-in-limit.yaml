schema: 1
name: usage-factor-counts-in-limit
about: A job's own usage factor counts when it is checked against a limit on run minutes, unless the target declares a quirk.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  qos: [{name: dear, usage_factor: 2, group: {run-minutes: 100}}]
  priority: {age: 1000}
steps:
  - submit: {job: a, qos: dear}
