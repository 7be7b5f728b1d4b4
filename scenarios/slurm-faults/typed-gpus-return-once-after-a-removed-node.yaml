schema: 1
name: typed-gpus-return-once-after-a-removed-node
about: A job that ran again because one of its nodes was removed returns its typed GPUs once.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 8, gres: {"gpu:a": 3, "gpu:b": 4}}
    - {names: n3, cpus: 8, gres: {"gpu:a": 1}}
steps:
  - drain: n3
  - submit: {job: a, nodes: 2, gres: {gpu: 1}}
  - submit: {job: b, nodelist: n1, gres: {gpu: 1}}
  - submit: {job: c, nodelist: n1, gres: {gpu: 1}}
  - remove_nodes: n2
  - resume_node: n3
  - advance: 5m
  - finish: b
  - finish: c
  - finish: a
