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
