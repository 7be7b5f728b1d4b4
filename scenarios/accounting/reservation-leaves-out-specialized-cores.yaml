schema: 1
name: reservation-leaves-out-specialized-cores
about: A reserved node counts with the CPUs that the cluster reports for it.
cluster:
  accounting: true
  nodes:
    - {names: "n[1-4]", cpus: 2, specialized: 1}
steps:
  - reserve: {name: r, nodes: n1, duration: 20m}
