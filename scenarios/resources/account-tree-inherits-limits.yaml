schema: 1
name: account-tree-inherits-limits
about: An account has its parent's limits for each user unless it has its own, also after they change.
cluster:
  nodes:
    - {names: n0, cpus: 32}
  accounts:
    - {name: science, per_user: {jobs: 1, cpus: 3}, per_job: {cpus: 2}}
    - {name: physics, parent: science}
    - {name: biology, parent: science, per_user: {jobs: 3}}
steps:
  - submit: {job: a, account: physics}
  - submit: {job: past-jobs, account: physics}
  - submit: {job: b, account: biology, cpus: 2}
  - submit: {job: c, account: biology}
  - submit: {job: past-cpus, account: biology}
  - advance: 2m
  - expect: {job: c, state: running}
  - expect: {job: past-jobs, state: pending}
  - expect: {job: past-cpus, state: pending}
  - set_limits: {account: science, per_user: {jobs: 2, cpus: 8}}
  - advance: 2m
  - expect: {job: past-cpus, state: running}
  - finish: a
  - submit: {job: too-wide, account: physics, cpus: 3}
  - advance: 2m
