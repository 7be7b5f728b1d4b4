schema: 1
name: charged-by-cpu
about: By CPU, a job still has whole cores, but its memory and its limits go by the CPUs of its tasks.
cluster:
  nodes:
    - {names: n0, cpus: 6, threads: 2, memory: 5G}
  by_cpu: true
  accounts:
    - {name: lab, group: {cpus: 5}}
steps:
  - submit: {job: a, tasks: 3, memory_per_cpu: 1G}
  - submit: {job: b, memory_per_cpu: 1G}
  - submit: {job: c}
  - restart
  - advance: 2m
  - expect: {job: b, state: running}
  - expect: {job: c, state: pending}
  - expect: {node: n0, state: allocated}
  - finish: b
  - advance: 2m
  - expect: {job: c, state: running}
