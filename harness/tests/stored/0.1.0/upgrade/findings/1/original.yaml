schema: 1
name: seed-3-case-1
cluster:
  nodes:
    - {names: "n[008-009]", cpus: 2, memory: 1G}
    - {names: n0, cpus: 4, memory: 1G, specialized: 1}
    - {names: "n[020-021]", cpus: 8, memory: 1G, gres: {"gpu:a": 1, "gpu:b": 3}, specialized: 4}
  resolution: 1m
  licenses: {lic1: 4}
  users: [u1, u2, u3]
steps:
  - submit: {job: j1, cpus: 3, licenses: {lic1: 2}, nodelist: "n[020-021]", limit: 1h, user: u3}
  - reserve: {name: r2, nodes: "n[0,021]", start: 2h, duration: 10h, users: [u1, u2], flags: [maint]}
  - submit: {job: j3, limit: unlimited, user: u3}
  - advance: 1h
  - submit: {job: j4, nodes: 5, cpus: 3, licenses: {lic1: 1}, nodelist: n0, limit: 30m, user: u2}
  - cancel: j3
  - submit: {job: j5, gres: {gpu: 1}, licenses: {lic1: 1}, nodelist: n020, exclude: "n[008-009]", limit: 1h, user: u1, reservation: r2}
  - delete_reservation: r2
  - advance: 30m
  - update: {job: j5, limit: 1m}
  - update: {job: j5, limit: 1h}
  - submit: {job: j6, licenses: {lic1: 1}, exclusive: true, limit: 1h, user: u2}
  - submit: {job: j7, cpus: 2, limit: 1h, user: u3, array: "0-1%2", runtime: 10m}
  - requeue: j1
  - cancel: j1
  - upgrade
