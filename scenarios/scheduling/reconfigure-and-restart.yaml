schema: 1
name: reconfigure-and-restart
about: Jobs, nodes and counters are the same after a reconfigure and after a restart.
cluster:
  nodes:
    - {names: "n[0-2]", cpus: 4, memory: 8G, gres: {gpu: 2}}
  licenses: {cad: 2}
steps:
  - submit: {job: a, nodelist: "n[0-1]", cpus: 2, memory: 5G, gres: {gpu: 1}, licenses: {cad: 1}}
  - drain: n2
  - submit: {job: waits, memory: 5G}
  - submit: {job: held, hold: true}
  - reconfigure
  - restart
  - expect: {job: a, state: running, nodes: "n[0-1]"}
  - expect: {job: waits, state: pending}
  - expect: {job: held, state: held}
  - expect: {node: n2, state: drain}
  - finish: a
  - advance: 2m
  - expect: {job: waits, state: running}
