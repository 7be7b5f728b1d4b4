schema: 1
name: cleaning-job-survives-reconfigure-at-scale
about: On 5,576 nodes, the 64523M and the network GRES that a health check holds stay counted (Slurm ticket 2353).
cluster:
  nodes:
    - {names: "nid[00000-05575]", cpus: 48, memory: 64523M, gres: {craynetwork: 1}}
steps:
  - submit: {job: wide, nodes: 4096, exclusive: true, memory: 64523M, gres: {craynetwork: 1}, limit: 1h, health_check: 20m}
  - submit: {job: all, nodes: 5576, exclusive: true, memory: 64523M, gres: {craynetwork: 1}}
  - at: 70m
  - reconfigure
  - expect: {job: wide, state: cleaning}
  - expect: {job: all, state: pending}
  - at: 85m
  - expect: {job: wide, state: timeout}
  - expect: {job: all, state: running}
