area: Grid Engine
about: These are faults of Debian's [Grid Engine](gridengine.md) 8.1.9, and not of Slurm.
faults:
  - name: shared-job-is-reserved-on-an-exclusive-host
    title: A job's reservation ignores an exclusive job on its host
    severity: display
    releases: [gridengine-8.1]
    about: >-
      A job that is not exclusive takes none of the exclusive consumable, so the search for its start finds the host free at once.
      It is reserved for a time at which it cannot start.
    cause: "`ri_time_by_slots` in `sge_select_queue.c`"
    examples:
      - scenario: exclusive-partition
        right: b is reserved from the limit of a
        gridengine: b is reserved from now, in every pass
    symptoms:
      - invariant: plan.feasible
        symptom: planned node is not free by then
        with: [an exclusive partition]
        shown_by: exclusive-partition

  - name: restart-voids-license-reservation
    title: After a restart, a job that waits for a license is reserved in 1970
    severity: display
    releases: [gridengine-8.1]
    about: >-
      When a global consumable decides the start, the search stops at the first queue instance and leaves the tags of the others as
      they were. After a restart those are set, so one of them is chosen with the time zero, even in a queue that the job did not ask for.
    cause: "`sequential_tag_queues_suitable4job` in `sge_select_queue.c`"
    examples:
      - scenario: controller-crash
        right: b is reserved from the limit of a
        gridengine: b is reserved from time zero
    symptoms:
      - invariant: plan.feasible
        symptom: planned node is not free by then
        also: [due but does not start]
        with: [licenses, "other job: rebuild while running"]
        shown_by: controller-crash
