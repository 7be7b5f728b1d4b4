schema: 1
name: coarse-plan-hides-a-due-job
about: A job that waits for an epilog moves on with the clock while its rounded start stays, and may push a lower job past a gap.
cluster:
  nodes:
    - {names: n0}
    - {names: n1}
  backfill: conservative
  resolution: 5m
steps:
  - submit: {job: lingers, nodelist: n0, limit: 1m, epilog: held}
  - submit: {job: long, nodelist: n1, limit: 123m}
  - submit: {job: wide, nodes: 2}
  - at: 61s
  - submit: {job: due, nodelist: n0, limit: 1h}
  - submit: {job: last, nodelist: n0, limit: 1h}
  - expect: {job: last, state: pending}
  - at: 4m
  - expect: {job: last, state: pending}
