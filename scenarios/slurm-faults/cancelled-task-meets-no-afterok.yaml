schema: 1
name: cancelled-task-meets-no-afterok
about: A job that needs the success of an array's last waiting task does not start when that task is cancelled.
cluster:
  nodes:
    - {names: "n[1-2]"}
steps:
  - submit: {job: a, array: "0-1%1"}
  - submit: {job: b, dependency: ["afterok:a_1"]}
  - cancel: a_1
