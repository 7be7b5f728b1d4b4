# Faults of the upgrade from Slurm 20.11.4 to 22.05.8.
schema: 1
findings:
  - reason: &stage 22.05 recovers a buffer's stage from the job's record, where 20.11 does not save it.
    invariant: buffer.stage-order
    symptom: teardown without stage-out
    with: [upgrade while running]
    shown_by: buffers-survive-an-upgrade
  - reason: *stage
    invariant: buffer.stage-order
    symptom: setup before teardown
    after: [upgrade]
    with: [upgrade while pending]
    shown_by: buffers-survive-an-upgrade
  - reason: *stage
    invariant: buffer.no-leak
    symptom: buffer left after stage-out abandoned
    with: [upgrade while stage-out]
    shown_by: buffers-survive-an-upgrade
