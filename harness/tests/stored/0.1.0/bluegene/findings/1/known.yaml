schema: 1
findings:
  - reason: ""
    invariant: plan.feasible
    symptom: planned block is not free by then
    after: [submit]
    with: [blue gene, dynamic blocks, "other job: small block", several midplanes]
