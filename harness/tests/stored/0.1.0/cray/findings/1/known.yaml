schema: 1
findings:
  - reason: ""
    invariant: width.round-trip
    symptom: size wrapped at 32 bits
    after: [restart]
    with: [buffer, rebuild while running, restart while running]
