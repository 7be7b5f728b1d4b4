schema: 1
findings:
  - reason: ""
    invariant: plan.no-slip
    symptom: expected start slipped
    after: [time]
    with: ["other job: required nodes"]
