schema: 1
findings:
  - reason: &why Two entries share this.
    invariant: plan.no-slip
    symptom: expected start slipped
    with: [no backfill, "other job: array"]
  - {reason: *why, invariant: plan.order, symptom: passed, after: [time, refused submit], shown_by: cancel}
