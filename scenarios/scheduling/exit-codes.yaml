schema: 1
name: exit-codes
about: A job is completed or failed by its exit code, and its node goes to the next.
cluster:
  nodes:
    - {names: n0}
  select: whole-node
  backfill: none
steps:
  - submit: {job: good}
  - submit: {job: bad}
  - submit: {job: brief, runtime: 10m}
  - expect: {job: good, state: running}
  - expect: {job: bad, state: pending}
  - finish: good
  - expect: {job: good, state: completed}
  - advance: 2m
  - finish: {job: bad, exit: 3}
  - expect: {job: bad, state: failed}
  - advance: 15m
  - expect: {job: brief, state: completed}
  - expect: {node: n0, state: idle}
