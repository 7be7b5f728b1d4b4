schema: 1
name: job-that-lost-a-node-survives-a-restart
about: A job that is completing because one of its nodes was removed is completing on the other after a restart too.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, nodes: 2, epilog: held}
  - remove_nodes: n2
  - restart
