schema: 1
name: refused-update-keeps-job
about: An update that is refused leaves the job as it was.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
steps:
  - submit: {job: a, cpus: 2, hold: true}
  - update: {job: a, nodes: 3}
  - release: a
  - update: {job: a, limit: 5m}
