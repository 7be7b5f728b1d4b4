schema: 1
name: unlike-nodes
about: Nodes of different sizes, declared out of order, each get the job that only they can hold.
cluster:
  nodes:
    - {names: "n[10-11]", cpus: 2, memory: 64G}
    - {names: n2, cpus: 16, memory: 4G}
    - {names: a007, cpus: 2, memory: 4G, gres: {gpu: 1}}
steps:
  - submit: {job: cpus, cpus: 16}
  - submit: {job: memory, nodes: 2, memory: 32G}
  - submit: {job: gpu, gres: {gpu: 1}}
  - restart
  - expect: {job: cpus, state: running, nodes: n2}
  - expect: {job: memory, state: running, nodes: "n[10-11]"}
  - expect: {job: gpu, state: running, nodes: a007}
