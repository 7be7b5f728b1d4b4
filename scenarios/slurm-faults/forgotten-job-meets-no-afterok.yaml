schema: 1
name: forgotten-job-meets-no-afterok
about: A job that needs the success of one that timed out and was forgotten is refused, or never starts.
cluster:
  nodes:
    - {names: n1}
  min_job_age: 5m
steps:
  - submit: {job: a, limit: 5m}
  - advance: 20m
  - submit: {job: b, dependency: ["afterok:a"]}
  - advance: 5m
