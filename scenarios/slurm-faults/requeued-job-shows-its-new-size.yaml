schema: 1
name: requeued-job-shows-its-new-size
about: A requeued job shows the size that an update gave it, not that of its earlier run.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, nodes: 2}
  - requeue: {job: a, hold: true}
  - update: {job: a, nodes: 1}
