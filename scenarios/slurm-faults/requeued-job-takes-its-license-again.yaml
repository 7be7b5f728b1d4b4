schema: 1
name: requeued-job-takes-its-license-again
about: A requeued job holds its license in its second run too.
cluster:
  nodes:
    - {names: n1}
  licenses: {cad: 1}
steps:
  - submit: {job: a, licenses: {cad: 1}}
  - requeue: a
  - advance: 5m
