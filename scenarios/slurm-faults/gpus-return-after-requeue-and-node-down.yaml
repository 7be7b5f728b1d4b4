schema: 1
name: gpus-return-after-requeue-and-node-down
about: A job that is requeued, and loses a node while completing, gives its GPUs back. Slurm 22.05 leaks them.
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 2, gres: {gpu: 2}}
steps:
  - submit: {job: a, nodes: 2, gres: {gpu: 1}, limit: 10h, epilog: held}
  - requeue: a
  - end_epilog: {job: a, nodes: n2}
  - down: n1
  - resume_node: n1
  - advance: 5m
  - finish: a
  - end_epilog: a
  - submit: {job: all, nodes: 2, gres: {gpu: 2}}
  - advance: 5m
