schema: 1
findings:
  - reason: ""
    invariant: state.preserved
    symptom: licenses differs
    after: [upgrade]
    with: [licenses, rebuild while running, upgrade while running]
