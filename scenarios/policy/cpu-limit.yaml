schema: 1
name: cpu-limit
about: An account's jobs together hold no more CPUs than its limit, and a raised limit takes effect.
cluster:
  nodes:
    - {names: n0, cpus: 8}
  accounts:
    - {name: physics, group: {cpus: 4}}
steps:
  - submit: {job: a, cpus: 3}
  - submit: {job: b, cpus: 2}
  - restart
  - advance: 2m
  - expect: {job: b, state: pending}
  - set_limits: {account: physics, group: {cpus: 5}}
  - advance: 2m
  - expect: {job: b, state: running}
