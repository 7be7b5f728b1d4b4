area: Upgrades
about: "[Upgrades](upgrade.md) says how these are played."
faults:
  - name: upgrade-loses-buffer-stage
    title: An upgrade tears down a buffer without its stage-out
    severity: work
    releases: [20.11-to-22.05]
    about: 22.05 recovers a buffer's stage from the job's record, where 20.11 does not save it.
    examples:
      - scenario: buffers-survive-an-upgrade
        steps: upgrade while jobs with buffers stage in, run and stage out
        right: each goes on from its stage
        slurm: >-
          the running job is torn down without its stage-out, the buffer that was staging out is never freed, and the one that was
          staging in is set up a second time
    symptoms:
      - invariant: buffer.stage-order
        symptom: teardown without stage-out
        with: [upgrade while running]
        shown_by: buffers-survive-an-upgrade
      - invariant: buffer.stage-order
        symptom: setup before teardown
        after: [upgrade]
        with: [upgrade while pending]
        shown_by: buffers-survive-an-upgrade
      - invariant: buffer.no-leak
        symptom: buffer left after stage-out abandoned
        with: [upgrade while stage-out]
        shown_by: buffers-survive-an-upgrade

  - name: upgrade-hides-running-job-from-queries
    title: A query by node misses a job that ran through an upgrade
    severity: books
    releases: [22.05-to-23.11]
    about: It shows on a cluster that keeps count of GPUs, for a query that begins after the upgrade.
    examples:
      - steps: upgrade while a job runs, and ask `sacct -N` for its node from then on
        right: it is found
        slurm: it is missed
    symptoms:
      - invariant: order.node-query
        symptom: job missing
        with: [upgrade while running]
        scenario:
          schema: 1
          cluster:
            accounting: true
            nodes: [{names: n7, weight: 2}, {names: n5, gres: {"gpu:a100": 1}}]
          steps:
            - submit: {job: a}
            - upgrade
            - advance: 1h
