schema: 1
name: requeued-job-takes-no-license-early
about: A license that a completing job is given for its next run is not counted wrongly.
cluster:
  nodes:
    - {names: n1}
  licenses: {x: 1}
steps:
  - submit: {job: a, epilog: held}
  - requeue: a
  - update: {job: a, licenses: {x: 1}}
  - end_epilog: a
