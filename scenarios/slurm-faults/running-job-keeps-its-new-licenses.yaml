schema: 1
name: running-job-keeps-its-new-licenses
about: A job that gave up its licenses as it ran does not ask for them again after a requeue and a change of size.
cluster:
  nodes:
    - {names: "n[1-2]"}
  licenses: {cad: 2}
steps:
  - submit: {job: a, licenses: {cad: 1}}
  - update: {job: a, licenses: {}}
  - requeue: a
  - update: {job: a, nodes: 2}
