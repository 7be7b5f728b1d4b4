schema: 1
name: health-check-fails-a-node
about: A health check follows the epilog, and can mark a node down. A requeued job waits for it.
cluster:
  nodes:
    - {names: "n[0-2]", cpus: 2}
steps:
  - submit: {job: a, nodes: 2, exclusive: true, epilog: held, health_check: held}
  - requeue: a
  - end_health_check: a
  - expect: {accepted: false}
  - end_epilog: a
  - advance: 10m
  - expect: {job: a, state: cleaning}
  - end_health_check: {job: a, down: n0}
  - expect: {node: n0, state: down}
  - advance: 3m
  - expect: {job: a, state: running, nodes: "n[1-2]"}
