schema: 1
findings:
  - reason: ""
    invariant: plan.no-slip
    symptom: expected start vanished
    after: [time]
