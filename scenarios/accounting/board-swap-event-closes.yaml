schema: 1
name: board-swap-event-closes
about: A board of 4,096 out of 65,536 CPUs is swapped under a reservation. No later hour, quiet or full, may count it as down.
cluster:
  accounting: true
  nodes:
    - {names: "board[00-15]", cpus: 4096}
steps:
  - at: 10m
  - reserve: {name: swap, nodes: board07, duration: 2h, flags: maint}
  - drain: board07
  - at: 40m
  - resume_node: board07
  - delete_reservation: swap
  - at: 2h
  - submit: {job: full, nodes: 16, exclusive: true, limit: 2h}
  - at: 3h
