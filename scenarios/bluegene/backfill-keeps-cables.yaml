schema: 1
name: backfill-keeps-cables
about: A lower job on other midplanes must not take the cables that the first job's torus will need.
cluster:
  nodes:
    - {names: "bgq[0000x0003]", cpus: 8192}
  bluegene: {model: q}
steps:
  - submit: {job: a, nodelist: bgq0000, limit: 1h}
  - submit: {job: first, nodelist: "bgq[0000x0001]"}
  - submit: {job: long, nodelist: "bgq[0002x0003]", connection: mesh, limit: 3h}
  - expect: {job: long, state: pending}
  - submit: {job: short, nodelist: "bgq[0002x0003]", connection: mesh, limit: 30m}
  - expect: {job: short, state: running}
  - at: 61m
  - expect: {job: first, state: running}
