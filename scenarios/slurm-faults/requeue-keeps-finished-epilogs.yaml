schema: 1
name: requeue-keeps-finished-epilogs
about: A completing job that is requeued does not return to a node on which its epilog has ended.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, nodes: 2, epilog: held}
  - cancel: a
  - end_epilog: {job: a, nodes: n1}
  - requeue: a
