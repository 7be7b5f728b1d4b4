schema: 1
name: requeued-ended-job-counts-as-submitted
about: An ended job that is requeued counts toward the limit on submitted jobs again. Slurm 22.05 leaves it out.
cluster:
  nodes:
    - {names: n1, cpus: 4}
  qos:
    - {name: normal, per_user: {submitted: 2}}
steps:
  - submit: {job: held, hold: true}
  - submit: {job: a}
  - finish: a
  - advance: 30s
  - requeue: {job: a, hold: true}
  - submit: {job: third, hold: true}
