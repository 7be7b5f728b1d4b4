schema: 1
findings:
  - reason: ""
    invariant: accounting.events
    symptom: event of a node in service
    after: [audit]
