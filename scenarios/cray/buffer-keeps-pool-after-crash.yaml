schema: 1
name: buffer-keeps-pool-after-crash
about: A new buffer stays in its pool after a crash. Slurm 22.05 forgets the pool, and counts the buffer in the first.
cluster:
  nodes:
    - {names: n1}
  pools:
    - {name: wlm_pool, granularity: 218016M, granules: 4004}
    - {name: test_pool, granularity: 16M, granules: 381545}
steps:
  - submit: {job: a, buffer: {create: alpha, size: 1G, pool: test_pool}}
  - advance: 2s
  - crash
