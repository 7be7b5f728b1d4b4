schema: 1
name: health-check-keeps-start-at-scale
about: On a Cray of 5,576 nodes, a 4,096-node job keeps its start while 1,300 nodes are checked (Slurm ticket 2350).
cluster:
  nodes:
    - {names: "nid[00000-05575]", cpus: 48, memory: 64523M, gres: {craynetwork: 1}}
  select: whole-node
  partitions:
    - {name: regular, nodes: "nid[00000-05415]"}
    - {name: debug, nodes: "nid[05416-05575]", max_time: 30m}
  users: [ann, bob, cy, dee]
  qos:
    - {name: normal, priority: 1, per_user: {jobs: 2}}
    - {name: premium, priority: 10, per_user: {jobs: 2}}
  priority: {qos: 10000}
steps:
  - submit: {job: a, user: ann, nodelist: "nid[00000-01299]", gres: {craynetwork: 1}, limit: 1h, epilog: 30s, health_check: held}
  - submit: {job: b, user: ann, nodelist: "nid[01300-02699]", gres: {craynetwork: 1}, limit: 2h}
  - submit: {job: c, user: bob, nodelist: "nid[02700-04099]", gres: {craynetwork: 1}, limit: 3h}
  - submit: {job: d, user: bob, nodelist: "nid[04100-05415]", gres: {craynetwork: 1}, limit: 4h}
  - submit: {job: big, user: cy, qos: premium, nodes: 4096, gres: {craynetwork: 1}, limit: 30m}
  - submit: {job: quick, user: dee, partition: debug, nodes: 64, limit: 20m}
  # `long` would fit on the nodes of `a`, and hold `big` back.
  - submit: {job: long, user: dee, nodes: 1300, limit: 6h}
  - expect: {job: big, state: pending, start: 3h}
  - at: 65m
  - expect: {job: a, state: cleaning}
  - expect: {node: nid00000, state: idle}
  - expect: {job: big, state: pending, start: 3h}
  - end_health_check: a
  - expect: {job: long, state: pending}
  - at: 3h5m
  - expect: {job: big, state: running, start: 3h}
