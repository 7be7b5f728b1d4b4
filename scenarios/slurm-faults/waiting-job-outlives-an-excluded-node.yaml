schema: 1
name: waiting-job-outlives-an-excluded-node
about: A waiting job goes on waiting when a node that it excludes is removed.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, hold: true, exclude: n2}
  - remove_nodes: n2
