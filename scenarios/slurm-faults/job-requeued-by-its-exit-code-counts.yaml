schema: 1
name: job-requeued-by-its-exit-code-counts
about: A job that is requeued for its exit code still counts toward the limit on submitted jobs.
cluster:
  nodes:
    - {names: n1}
  qos:
    - {name: normal, per_user: {submitted: 2}}
  slurm: {RequeueExit: "3"}
steps:
  - submit: {job: held, hold: true}
  - submit: {job: a}
  - advance: 1m
  - finish: {job: a, exit: 3}
  - advance: 30s
