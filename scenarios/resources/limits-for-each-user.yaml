schema: 1
name: limits-for-each-user
about: A user's GPUs and memory are limited apart from another's, and a raised limit takes effect.
cluster:
  nodes:
    - {names: g0, cpus: 8, memory: 16G, gres: {gpu: 8}}
  users: [ann, bob]
  accounts:
    - {name: physics, per_user: {memory: 4G}}
  qos:
    - {name: normal, per_user: {gpus: 2}}
steps:
  - submit: {job: a, user: ann, gpus: 2, memory: 1G}
  - submit: {job: b, user: bob, gpus: 1, memory: 4G}
  - submit: {job: past-gpus, user: ann, gpus: 1}
  - submit: {job: past-memory, user: bob}
  - restart
  - advance: 2m
  - expect: {job: b, state: running}
  - expect: {job: past-gpus, state: pending}
  - expect: {job: past-memory, state: pending}
  - set_limits: {qos: normal, per_user: {gpus: 3}}
  - advance: 2m
  - expect: {job: past-gpus, state: running}
  - expect: {job: past-memory, state: pending}
