schema: 1
name: buffer-size-survives-restart-at-scale
about: The site's pools and buffers read the same after a change of granularity and a restart (Slurm ticket 2378).
cluster:
  nodes:
    - {names: "n[1-2]", cpus: 4}
  users: [ann, bob]
  pools:
    # 872936064M, which becomes 4,004 granules of 218016M.
    - {name: wlm_pool, granularity: 109008M, granules: 8008}
    - {name: test_pool, granularity: 16M, granules: 381545}
steps:
  - set_granularity: {pool: wlm_pool, granularity: 218016M}
  - advance: 3m
  - submit: {job: one, user: ann, buffer: {size: 1G}, limit: 4h}
  - submit: {job: five, user: bob, buffer: {create: alpha, size: 1T}}
  - submit: {job: wide, user: bob, buffer: {create: beta, size: 5T}}
  - submit: {job: rest, user: ann, buffer: {create: gamma, size: 8066592M}}
  - advance: 3m
  - expect: {pool: {name: wlm_pool, granularity: 218016M, total: 872936064M, used: 14825088M, free: 858110976M}}
  - restart
  # Through 32 bits these are 928M, 544M and 2720M. 5T is 25 granules, and 3,936 are free.
  - expect: {buffer: {job: one, size: 218016M}}
  - expect: {buffer: {name: alpha, size: 1090080M}}
  - expect: {buffer: {name: beta, size: 5450400M}}
  - expect: {pool: {name: wlm_pool, granularity: 218016M, total: 872936064M, used: 14825088M, free: 858110976M}}
  - expect: {pool: {name: test_pool, granularity: 16M, total: 6104720M, used: 0}}
