schema: 1
name: seed-3-case-1
cluster:
  nodes:
    - {names: "w[8,1-7],n98", cpus: 64000, memory: 1G}
    - {names: n008, cpus: 4, memory: 1G}
    - {names: n20, cpus: 2, memory: 1G}
  backfill: conservative
  partitions:
    - {name: p1, nodes: "w[8,1-4,6-7],n[008,20]"}
    - {name: p2, nodes: "w[8,1-2,4-5,7],n[98,008,20]", tier: 1}
  preempt: {by: partition, mode: cancel}
  accounting: true
steps:
  - down: "w[3-4]"
  - crash
  - submit: {job: j4, nodes: 11, cpus: 3, limit: 4h31m, partition: [p1]}
  - submit: {job: j5, nodes: 11, cpus: 32000, nodelist: w5, exclude: "w8,n98", limit: 1m, partition: [p1]}
  - resume_node: w3
  - advance: 2m10s
  - submit: {job: j6, nodes: 5, exclude: "w6,n20", limit: 4h}
  - advance: 57m49s
  - finish: j6
  - resume: j6
  - submit: {job: j7, cpus: 2, limit: 30m, runtime: 5s}
  - submit: {job: j8, cpus: 2, nodelist: "w[8,5]", limit: 1h, partition: [p1]}
  - suspend: j7
  - advance: 1s
