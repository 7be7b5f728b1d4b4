area: Reservations
faults:
  - name: emptied-reservation-stops-restart
    title: The controller crashes at every start once a reservation has no nodes
    severity: crash
    releases: [22.05]
    about: An update can leave a reservation without nodes, and the controller cannot read that state back.
    note: 24.11 passes. The releases between were not tried.
    examples:
      - scenario: emptied-reservation-survives-a-restart
        steps: update a reservation to `Nodes=`, and restart
        right: it starts again
        slurm: SIGSEGV in `load_all_resv_state`
    symptoms:
      - invariant: target.alive
        symptom: slurmctld got SIGSEGV
        with: [reservations]
        shown_by: emptied-reservation-survives-a-restart

  - name: later-occurrence-is-reserved-twice
    title: A node is reserved twice, a week or more ahead
    severity: policy
    releases: [22.05]
    about: A new reservation is tested against only the first week of a recurring one.
    fix: 23.02.5
    examples:
      - scenario: reservation-meets-no-later-occurrence
        steps: reserve the node of a daily reservation for its hour, ten days ahead
        right: refused
        slurm: accepted
    symptoms:
      - invariant: reservation.nodes
        symptom: node reserved twice
        with: [beside a recurring reservation]
        shown_by: reservation-meets-no-later-occurrence

  - name: job-outruns-recurring-reservation
    title: A job runs on after its recurring reservation has ended
    severity: policy
    releases: [22.05..26.05]
    about: The reservation moves to its next occurrence before its jobs are tested against its end.
    note: Seen on 22.05, 24.11 and 26.05.
    examples:
      - scenario: job-ends-with-its-recurring-reservation
        steps: run a job of an hour in a daily reservation of 20 minutes, with another waiting
        right: it ends at 20 minutes
        slurm: it runs on
    symptoms:
      - invariant: job.due
        symptom: runs past its reservation
        with: [in a recurring reservation]
        shown_by: job-ends-with-its-recurring-reservation

  - name: replacement-keeps-old-count
    title: A reservation that has lost nodes still counts them
    severity: policy
    releases: [22.05]
    about: Where too few nodes are there to replace those that went down, the count stays and the list shrinks.
    examples:
      - scenario: reservation-counts-its-replacements
        steps: reserve two of three nodes by count, and set both down
        right: as many nodes as it counts
        slurm: it counts 2 and lists 1
    symptoms:
      - invariant: order.node-set
        symptom: reservation count disagrees with names
        with: [no spare node]
        shown_by: reservation-counts-its-replacements

  - name: job-past-its-reservation-slips
    title: A job whose limit outlasts its reservation loses its expected start
    severity: policy
    releases: [22.05]
    examples:
      - steps: queue a job of three hours behind one of ten minutes, in a reservation that has less than three hours left
        right: it stays expected after the ten minutes
        slurm: the next pass expects it after the reservation has ended
    symptoms:
      - {invariant: plan.no-slip, symptom: expected start slipped, with: [outlasts its reservation]}
