schema: 1
name: throttled-task-has-a-record
about: Without backfill, the task with which an array reaches its throttle is in the accounts like the others.
cluster:
  nodes:
    - {names: "n[1-4]"}
  backfill: none
  accounting: true
steps:
  - submit: {job: a, array: "0-2%2", limit: 10m}
  - advance: 1h
