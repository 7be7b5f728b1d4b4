schema: 1
name: licenses
about: Licenses are counted over the whole cluster, and one that does not exist is refused.
cluster:
  nodes:
    - {names: "n[0-2]"}
  licenses: {cad: 3}
steps:
  - submit: {job: a, licenses: {cad: 2}}
  - submit: {job: b, licenses: {cad: 2}}
  - expect: {job: b, state: pending}
  - submit: {job: c, licenses: {nosuch: 1}}
  - expect: {accepted: false}
  - finish: a
  - advance: 2m
  - expect: {job: b, state: running}
