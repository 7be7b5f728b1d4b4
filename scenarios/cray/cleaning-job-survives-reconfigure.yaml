schema: 1
name: cleaning-job-survives-reconfigure
about: What a health check holds stays counted across a reconfigure and a restart (Slurm ticket 2353).
cluster:
  nodes:
    - {names: n1, cpus: 4, memory: 100M, gres: {craynetwork: 1}}
steps:
  - submit: {job: a, memory: 100M, gres: {craynetwork: 1}, health_check: held}
  - finish: {job: a, exit: 1}
  - submit: {job: b, memory: 100M}
  - reconfigure
  - restart
  - expect: {job: a, state: cleaning}
  - expect: {job: b, state: pending}
  - end_health_check: a
  - expect: {job: a, state: failed}
  - expect: {job: b, state: running}
