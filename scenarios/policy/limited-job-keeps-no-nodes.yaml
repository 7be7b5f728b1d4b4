schema: 1
name: limited-job-keeps-no-nodes
about: Nothing is kept for a job that is at a limit, held or dependent, so a long job behind them starts.
cluster:
  nodes:
    - {names: "n[0-1]"}
  qos:
    - {name: single, group: {jobs: 1}}
steps:
  - submit: {job: a, qos: single}
  - submit: {job: limited, nodes: 2, qos: single}
  - submit: {job: held, nodes: 2, hold: true}
  - submit: {job: dependent, nodes: 2, dependency: "afterok:a"}
  - submit: {job: long, limit: 5h}
  - advance: 3m
  - expect: {job: long, state: running}
