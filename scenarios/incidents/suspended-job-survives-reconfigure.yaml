schema: 1
name: suspended-job-survives-reconfigure
about: A reconfigure keeps counting the memory and GRES of a suspended job.
cluster:
  nodes:
    - {names: n0, cpus: 4, memory: 8G, gres: {gpu: 2}}
steps:
  - submit: {job: a, cpus: 2, memory: 4G, gres: {gpu: 1}}
  - submit: {job: b, cpus: 2, memory: 2G, gres: {gpu: 1}}
  - suspend: a
  - reconfigure
  - expect: {job: a, state: suspended}
  - resume: a
  - finish: a
  # If the counters lost `a`, they now read zero although `b` runs, and `all` would start.
  - submit: {job: all, memory: 8G, gres: {gpu: 2}}
  - expect: {job: all, state: pending}
  - finish: b
  - advance: 2m
  - expect: {job: all, state: running}
