schema: 1
name: refused-update-keeps-tier
about: A partition update that is refused changes no field.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2}
steps:
  - update_partition: {name: all, nodes: "n1,n2,nosuch", tier: 1}
