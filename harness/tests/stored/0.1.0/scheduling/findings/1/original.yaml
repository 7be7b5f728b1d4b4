schema: 1
name: seed-3-case-0
cluster:
  nodes:
    - {names: "n[020-024]", cpus: 2, memory: 1G}
  resolution: 1m
  licenses: {lic1: 4}
steps:
  - submit: {job: j1, cpus: 2, licenses: {lic1: 2}, limit: 3h43m, epilog: held}
  - submit: {job: j2, licenses: {lic1: 4}, exclusive: true, limit: 2h, begin: 1h, deadline: 2h10m, epilog: 5m}
  - submit: {job: j3, licenses: {lic1: 1}, limit: unlimited}
  - advance: 3h48m
  - end_epilog: j1
  - finish: {job: j3, exit: 1}
  - advance: 2h
  - advance: 30s
  - submit: {job: j4, limit: 3h, min_limit: 1h30m, begin: 6h19m, deadline: 8h51m, epilog: held}
  - submit: {job: j5, nodes: 5, limit: 30m, min_limit: 30m, deadline: 8h19m, runtime: 1m30s, epilog: held}
  - submit: {job: j6, nodes: 5, cpus: 2, limit: 1m, begin: 7h49m, deadline: 6h20m, epilog: 30m}
  - requeue: j4
  - submit: {job: j7, nodes: 2, exclusive: true, limit: 4h, deadline: 10h49m, epilog: 10s}
  - requeue: j4
  - submit: {job: j8, nodes: 5, cpus: 2, limit: 3h, min_limit: 1h30m}
  - requeue: j5
  - advance: 1h
  - submit: {job: j9, licenses: {lic1: 1}, exclusive: true, limit: unlimited, min_limit: 1m, begin: 7h19m}
  - cancel: j7
  - submit: {job: j10, licenses: {lic1: 4}, limit: 4h, deadline: 11h49m, epilog: 5m}
  - requeue: j5
  - requeue: j5
  - requeue: j5
  - end_epilog: j5
  - advance: 6m
