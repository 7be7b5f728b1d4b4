schema: 1
name: suspended-job-survives-reconfigure-at-scale
about: On 5,576 nodes, a suspended job's memory and network GRES stay counted across a reconfigure (Slurm ticket 2353).
cluster:
  nodes:
    - {names: "nid[00000-05575]", cpus: 48, memory: 64523M, gres: {craynetwork: 1}}
steps:
  - submit: {job: wide, nodes: 4096, exclusive: true, memory: 64523M, gres: {craynetwork: 1}, limit: 6h}
  - submit: {job: rest, nodes: 1480, exclusive: true, memory: 64523M, gres: {craynetwork: 1}, limit: 6h}
  - advance: 1h
  - suspend: wide
  - reconfigure
  - expect: {job: wide, state: suspended}
  - resume: wide
  - finish: wide
  - finish: rest
  - submit: {job: all, nodes: 5576, exclusive: true, memory: 64523M, gres: {craynetwork: 1}}
  - advance: 2m
  - expect: {job: all, state: running}
