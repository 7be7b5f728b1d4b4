schema: 1
name: granted-size-is-counted
about: A job's buffer counts with the size that the back end granted. Slurm 22.05 keeps the size that it asked for.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: wlm_pool, granularity: 218016M, granules: 4004, surplus: 1}
steps:
  - submit: {job: a, buffer: {size: 218016M}}
  - advance: 2m
  - advance: 5m
  - restart
