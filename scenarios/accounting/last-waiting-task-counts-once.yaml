schema: 1
name: last-waiting-task-counts-once
about: Two tasks of an array have started, so only the third adds to the demand from then on.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2}
steps:
  - submit: {job: b, limit: 2h}
  - submit: {job: a, nodes: 4, cpus: 2, limit: 90m, array: 0-2}
  - finish: b
  - at: 2h
