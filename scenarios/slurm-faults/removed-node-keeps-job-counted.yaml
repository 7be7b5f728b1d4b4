schema: 1
name: removed-node-keeps-job-counted
about: A job whose node is removed is taken off the submit counters once.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
  accounts: [{name: lab}]
steps:
  - submit: {job: a, nodelist: n1}
  - remove_nodes: n1
