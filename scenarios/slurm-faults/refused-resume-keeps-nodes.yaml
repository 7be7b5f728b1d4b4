schema: 1
name: refused-resume-keeps-nodes
about: A command for several nodes that is refused changes none of them.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
steps:
  - drain: n2
  - resume_node: "n[1-2]"
