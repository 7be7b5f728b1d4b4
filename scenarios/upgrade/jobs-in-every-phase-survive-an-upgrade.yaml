schema: 1
name: jobs-in-every-phase-survive-an-upgrade
about: Jobs that wait, run, are suspended or have ended keep their state and resources, and go on under the new release.
cluster:
  nodes:
    - {names: "n[0-3]", cpus: 4, memory: 8G, gres: {gpu: 2}}
  licenses: {cad: 2}
steps:
  - submit: {job: done, nodelist: n0}
  - finish: done
  - submit: {job: runs, nodelist: "n[0-1]", cpus: 2, memory: 5G, gres: {gpu: 1}, licenses: {cad: 1}, limit: 2h}
  - submit: {job: overruns, nodelist: n1, memory: 1G, limit: 20m}
  - submit: {job: paused, nodelist: n2, memory: 2G, gres: {gpu: 2}, limit: 2h}
  - suspend: paused
  - submit: {job: again, nodelist: n2, memory: 1G, limit: 1h}
  - requeue: {job: again, hold: true}
  - submit: {job: waits, nodelist: n0, memory: 5G, limit: 1h}
  - submit: {job: follows, memory: 1G, dependency: "afterok:runs", limit: 1h}
  - drain: n3
  - advance: 5m
  - upgrade
  - expect: {job: done, state: completed}
  - expect: {job: runs, state: running, nodes: "n[0-1]"}
  - expect: {job: paused, state: suspended}
  - expect: {job: again, state: held}
  - expect: {job: waits, state: pending}
  - expect: {node: n3, state: drain}
  - resume: paused
  - release: again
  - finish: runs
  - advance: 20m
  - expect: {job: runs, state: completed}
  - expect: {job: overruns, state: timeout}
  - expect: {job: waits, state: running}
  - expect: {job: follows, state: running}
  - expect: {job: again, state: running}
  - finish: {job: paused, exit: 3}
  - expect: {job: paused, state: failed}
