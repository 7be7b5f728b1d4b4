schema: 1
name: specialized-cores-return
about: An exclusive job gives back the CPUs that it was given, not the specialized ones too.
cluster:
  nodes:
    - {names: n1, cpus: 2, specialized: 1}
steps:
  - submit: {job: a, exclusive: true}
  - requeue: a
