schema: 1
name: dependency-on-a-whole-array
about: A job that depends on an array waits for every task, and one failed task is a failure of the array.
cluster:
  nodes:
    - {names: n0, cpus: 8}
steps:
  - submit: {job: a, array: "0-2%2"}
  - submit: {job: started, dependency: "after:a"}
  - submit: {job: ended, dependency: "afterany:a"}
  - submit: {job: on-success, dependency: "afterok:a"}
  - submit: {job: on-failure, dependency: "afternotok:a"}
  - advance: 2m
  - expect: {job: started, state: pending}
  - finish: {job: a_0, exit: 1}
  - advance: 2m
  - expect: {job: started, state: running}
  - finish: a_1
  - advance: 2m
  - expect: {job: ended, state: pending}
  - expect: {job: on-failure, state: pending}
  - finish: a_2
  - advance: 2m
  - expect: {job: ended, state: running}
  - expect: {job: on-failure, state: running}
  - expect: {job: on-success, state: pending}
