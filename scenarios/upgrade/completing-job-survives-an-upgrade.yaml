schema: 1
name: completing-job-survives-an-upgrade
about: A job whose epilog runs through an upgrade completes, and its nodes serve the next job.
cluster:
  nodes:
    - {names: "n[0-1]", cpus: 2}
steps:
  - submit: {job: a, nodes: 2, exclusive: true, epilog: held}
  - submit: {job: b, nodes: 2, exclusive: true}
  - finish: a
  - upgrade
  - expect: {job: a, state: completing}
  - advance: 2m
  - end_epilog: a
  - advance: 2m
  - expect: {job: a, state: completed}
  - expect: {job: b, state: running}
