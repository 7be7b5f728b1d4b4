schema: 1
name: completing-job-loses-a-node
about: A job that is completing on two nodes is completing on one when the other is removed.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, nodes: 2, epilog: held}
  - requeue: a
  - remove_nodes: n2
