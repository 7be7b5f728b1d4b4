schema: 1
name: gpus-per-node
about: Each node of a job has its GPUs, so a node with fewer free does not serve.
cluster:
  nodes:
    - {names: "g[0-2]", cpus: 4, gres: {gpu: 2}}
steps:
  - submit: {job: a, nodelist: g0, gpus_per_node: 1}
  - submit: {job: b, nodes: 2, gpus_per_node: 2}
  - expect: {job: b, state: running, nodes: "g[1-2]"}
  - submit: {job: c, gpus_per_node: 2}
  - advance: 2m
  - expect: {job: c, state: pending}
  - finish: a
  - advance: 2m
  - expect: {job: c, state: running, nodes: g0}
