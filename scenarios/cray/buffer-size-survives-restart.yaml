schema: 1
name: buffer-size-survives-restart
about: A buffer of 218016M is no buffer of 928M once it has been read back from DataWarp (Slurm ticket 2378).
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: wlm_pool, granularity: 218016M, granules: 4}
steps:
  - submit: {job: a, buffer: {size: 1G}}
  - advance: 2m
  - expect: {buffer: {job: a, size: 218016M}}
  - restart
  - expect: {buffer: {job: a, size: 218016M}}
