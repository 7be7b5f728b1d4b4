schema: 1
about: Jobs of several kinds meet a host that dies, a restart and a crash.
cluster:
  nodes: [{names: "n[1-3]", cpus: 2, memory: 1G}]
steps:
  - submit: {job: wide, nodes: 2, cpus: 2, limit: 1h}
  - submit: {job: short, limit: 10m, epilog: held}
  - submit: {job: next, cpus: 2, limit: 20m}
  - submit: {job: later, dependency: "afterany:short"}
  - down: n1
  - restart
  - finish: {job: short, exit: 3}
  - crash
  - end_epilog: short
  - resume_node: n1
  - advance: 2h
  - expect: {job: short, state: failed}
  - expect: {job: wide, state: timeout}
