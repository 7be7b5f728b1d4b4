schema: 1
name: dependencies
about: A job starts once the job that it depends on has started, ended, succeeded or failed.
cluster:
  nodes:
    - {names: n0, cpus: 8}
steps:
  - submit: {job: a}
  - submit: {job: started, dependency: "after:a"}
  - submit: {job: ended, dependency: "afterany:a"}
  - submit: {job: on-success, dependency: "afterok:a"}
  - submit: {job: on-failure, dependency: "afternotok:a"}
  - advance: 2m
  - expect: {job: started, state: running}
  - expect: {job: ended, state: pending}
  - finish: {job: a, exit: 1}
  - advance: 2m
  - expect: {job: ended, state: running}
  - expect: {job: on-failure, state: running}
  - expect: {job: on-success, state: pending}
