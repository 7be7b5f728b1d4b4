schema: 1
name: completing-node-keeps-start-at-scale
about: On a Cray of 5,576 nodes, a 4,096-node job keeps its start while 1,300 nodes complete (Slurm ticket 2350).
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
  - submit: {job: a, user: ann, nodelist: "nid[00000-01299]", gres: {craynetwork: 1}, limit: 1h, epilog: held}
  - submit: {job: b, user: ann, nodelist: "nid[01300-02699]", gres: {craynetwork: 1}, limit: 2h}
  - submit: {job: c, user: bob, nodelist: "nid[02700-04099]", gres: {craynetwork: 1}, limit: 3h}
  - submit: {job: d, user: bob, nodelist: "nid[04100-05415]", gres: {craynetwork: 1}, limit: 4h}
  - submit: {job: big, user: cy, qos: premium, nodes: 4096, gres: {craynetwork: 1}, limit: 30m}
  - expect: {job: big, state: pending, start: 3h}
  # The debug partition has its own nodes. Only the limit of two jobs a user stops `third`.
  - submit: {job: quick, user: dee, partition: debug, nodes: 64, limit: 20m}
  - submit: {job: third, user: bob, partition: debug, nodes: 64, limit: 20m}
  - expect: {job: quick, state: running}
  - expect: {job: third, state: pending}
  # `long` would fit on the nodes of `a`, and hold `big` back.
  - submit: {job: long, user: dee, nodes: 1300, limit: 6h}
  - at: 61m
  - expect: {job: a, state: completing}
  - expect: {job: big, state: pending, start: 3h}
  - end_epilog: a
  - expect: {job: long, state: pending}
  - at: 3h5m
  - expect: {job: big, state: running, start: 3h}
  # The site's work-around for the next large job: a reservation on top of the jobs that run.
  - reserve: {name: large, nodes: "nid[00000-04095]", start: 3h28m, duration: 2h, users: cy, flags: [ignore-jobs, purge-comp]}
  - submit: {job: next, user: cy, qos: premium, reservation: large, nodes: 4096, limit: 30m}
  - at: 3h35m
  - expect: {job: next, state: running}
  - expect: {job: long, state: pending}
  - at: 4h15m
  - expect: {reservation: large, state: gone}
  - expect: {job: long, state: running}
