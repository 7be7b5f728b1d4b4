schema: 1
name: outside-buffer-keeps-pool
about: A buffer that is made without the scheduler counts in its own pool. Slurm 22.05 counts it in the first.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: wlm_pool, granularity: 218016M, granules: 4004}
    - {name: test_pool, granularity: 16M, granules: 381545}
steps:
  - create_buffer: {name: theirs, size: 1G, pool: test_pool}
  - advance: 6m
