area: Counters of nodes and licenses
faults:
  - name: requeue-keeps-old-gres
    title: A requeued job runs without its GPU, and the old one stays in use
    severity: policy
    releases: [22.05]
    about: A requeued job whose last completing node goes down keeps the GRES record of its earlier run.
    fix: 23.02.2, commit 5c3a7f6aaf
    examples:
      - scenario: gpus-return-after-requeue-and-node-down
        steps: requeue a GPU job, set down the node on which it is completing, and let it run again
        right: "`gpu:0` in use after the first run"
        slurm: "`gpu:1`, and the second run is shown no GPU"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: gres too high
        with: [down while completing, requeued]
        shown_by: gpus-return-after-requeue-and-node-down
      - invariant: alloc.as-requested
        symptom: too few gres
        with: [down while completing, requeued, gres]
        shown_by: gpus-return-after-requeue-and-node-down
      - invariant: alloc.as-requested
        symptom: too few gres
        with: [down while running, requeued, gpus a job]
        scenario:
          schema: 1
          cluster: {nodes: [{names: "n[1-3]", gres: {gpu: 1}}]}
          steps:
            - submit: {job: a, gpus: 2}
            - down: "n[1-2]"
            - resume_node: n1
            - advance: 5m
      - {invariant: counter.matches-jobs, symptom: gres too high, with: [down while running, requeued, gpus a job]}

  - name: removed-node-lowers-typed-gres
    title: The count of a GPU type underflows after a node is removed
    severity: policy
    releases: [22.05]
    about: After a restart without a node of a running job, the count of a GPU type on its other node is too low.
    examples:
      - scenario: typed-gpus-return-once-after-a-removed-node
        steps: >-
          restart without one of the two nodes of a job that shares the typed GPUs of the other with two more, let it run again,
          and end all three
        right: no message
        slurm: "`gres count underflow` for the type"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.no-underflow
        symptom: type gres count underflow
        with: [remove_nodes while running, requeued]
        shown_by: typed-gpus-return-once-after-a-removed-node

  - name: removed-partition-leaves-gres-shown
    title: A GPU is shown in use after its job ended with its partition
    severity: display
    releases: [20.11..23.02]
    about: GresUsed still shows the GRES of a job that ended with its partition.
    examples:
      - scenario: gpus-return-when-partition-goes
        steps: show a node with a running GPU job, then remove the job's partition
        right: "`GresUsed=gpu:0`"
        slurm: "`gpu:1`, though a new job gets it"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: gres too high
        after: [remove_partition]
        shown_by: gpus-return-when-partition-goes

  - name: completing-licenses-return-twice
    title: A restart gives back the licenses of a completing job twice
    severity: policy
    releases: [20.11..25.05]
    about: A restart or reconfigure does not count the licenses of a completing job, whose end then returns them.
    fix: 25.11.0, commit 6b704cfb4f
    examples:
      - scenario: license-returns-once
        steps: restart while one of two jobs with a license is completing
        right: 2 used
        slurm: 1, and 0 when that job ends
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: licenses too low
        with: [rebuild while completing]
        shown_by: license-returns-once
      - invariant: counter.matches-jobs
        symptom: licenses too low
        after: [remove_nodes, remove_partition]
        releases: [22.05..25.05]

  - name: completing-job-returns-new-license
    title: A requeued job gives back a license that it never took
    severity: policy
    releases: [22.05..26.05]
    about: A license that a completing job is given for its next run is not counted, and is returned when its epilog ends.
    note: Seen on 22.05, 24.11 and 26.05.
    examples:
      - scenario: requeued-job-takes-no-license-early
        steps: requeue a job, and give it a license while it completes
        right: the count agrees with what the job shows
        slurm: the job shows 1, and 0 are used
    symptoms:
      - invariant: counter.matches-jobs
        symptom: licenses too low
        with: [requeued, update while completing]
        shown_by: requeued-job-takes-no-license-early

  - name: licenses-return-before-counted
    title: The count of licenses underflows when a partition or node is removed
    severity: policy
    releases: [20.11..25.05]
    about: A job that ends with its node or partition returns licenses that have not been counted yet.
    note: On 23.11 and 24.05 the scenario may show a count that is too low in place of the message. On 23.11 only that was seen.
    examples:
      - scenario: removed-partition-returns-licenses-once
        steps: reconfigure without the partition of a running job that has a license
        right: no message
        slurm: "`license use count underflow`"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.no-underflow
        symptom: license use count underflow
        after: [remove_nodes, remove_partition]
        shown_by: removed-partition-returns-licenses-once
        releases: [20.11..23.02, 24.11, 25.05]
      - invariant: counter.no-underflow
        symptom: license use count underflow
        after: [remove_nodes, remove_partition]
        releases: [23.11, 24.05]

  - name: resume-drops-a-jobs-cpus
    title: A running job's CPUs are not counted after a resume
    severity: policy
    releases: [20.11..26.05]
    about: When a job is resumed onto a CPU that was taken, one of the two jobs is counted on none of its nodes.
    logs: [job overflow could not find idle resources]
    examples:
      - scenario: resumed-job-is-counted
        steps: suspend a job on two nodes, start another on one of them, and resume the first
        right: 1 CPU in use on the other node
        slurm: "0"
        real_clock: [22.05]
      - scenario: restart-counts-job-beside-a-resumed-one
        steps: resume a job onto a CPU that a job of two nodes has taken, and restart
        right: 1 CPU in use on the other node
        slurm: "0"
        real_clock: [22.05, 26.05]
    symptoms:
      - {invariant: counter.matches-jobs, symptom: cpus too low, with: [resume while suspended], shown_by: resumed-job-is-counted}
      - {invariant: counter.matches-jobs, symptom: cpus too low, with: [resumed beside another], shown_by: resumed-job-is-counted}
      - invariant: counter.no-underflow
        symptom: node_state mis-count
        with: ["other job: resume while suspended"]
        releases: [22.05..26.05]
      - invariant: counter.no-underflow
        symptom: node_state mis-count
        with: [resume while suspended, resumed beside another]
        releases: [22.05, 26.05]
      - {invariant: counter.no-underflow, symptom: node_state mis-count, with: [resume while suspended, whole nodes], releases: [22.05..26.05]}

  - name: one-tier-shares-cpus
    title: Two jobs run on the same CPU
    severity: policy
    releases: [20.11..26.05]
    about: With preemption by suspension, jobs of two partitions of one tier get the same CPUs, and both run.
    examples:
      - scenario: equal-tiers-share-no-cpu
        steps: >-
          with `PreemptMode=SUSPEND,GANG`, submit jobs of one and of two CPUs to two partitions of one tier, on a node of two. The
          manual advises against overlapping partitions only where they are not for preemption
        right: the second waits
        slurm: both run, and both have CPU 0
        real_clock: [22.05, 26.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: cpus too low
        with: [preemption by suspend, two partitions of one tier]
        shown_by: equal-tiers-share-no-cpu

  - name: specialized-cores-underflow
    title: An exclusive job's CPU count underflows on a node with specialized cores
    severity: policy
    releases: [22.05..26.05]
    about: The end of an exclusive job takes the specialized cores off its CPU count too.
    examples:
      - scenario: specialized-cores-return
        steps: requeue an exclusive job on a node with a specialized core
        right: no message
        slurm: "`cpu_cnt underflow (2 > 1)`"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.no-underflow
        symptom: cpu_cnt underflow
        with: [specialized cores]
        shown_by: specialized-cores-return

  - name: node-stays-allocated
    title: A node with no job is shown as allocated
    severity: display
    releases: [20.11..23.02]
    about: A node stays allocated after a victim has ended that resumed because its preemptor's partition was removed.
    note: 23.02 also logs `sus_job_cnt underflow`, as the victim resumes before its node's counts are rebuilt.
    examples:
      - scenario: node-idles-after-partition-goes
        steps: remove the partition of a job that has suspended another, and let that one end
        right: the node is idle
        slurm: "`ALLOCATED`, with no job"
        real_clock: [22.05]
    symptoms:
      - invariant: node.state
        symptom: idle shown as allocated
        with: [preemption by suspend, a partition removed]
        shown_by: node-idles-after-partition-goes
      - invariant: counter.no-underflow
        symptom: sus_job_cnt underflow
        after: [remove_partition]
        with: [preemption by suspend, remove_partition while suspended]
        shown_by: node-idles-after-partition-goes
        releases: [23.02]

  - name: requeue-loses-licenses
    title: A requeued job runs again without its licenses
    severity: policy
    releases: [25.05]
    cause: A requeue clears the job's `license_list`, and nothing builds it again. Commit cc38f51320 began that.
    fix: 25.11.7, commit d8f1a1a018
    examples:
      - scenario: requeued-job-takes-its-license-again
        steps: requeue a job that has a license, and let it run again
        right: 1 used
        slurm: "0"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: licenses too low
        with: [licenses, requeued]
        shown_by: requeued-job-takes-its-license-again

  - name: linear-suspension-miscounts-memory
    title: With select/linear, a suspension frees a node's memory and a resume takes all of it
    severity: policy
    releases: [22.05..26.05]
    cause: At a suspension and a resume, the plugin does not read the job's request, and takes no request for the whole node.
    examples:
      - steps: with `SelectType=select/linear`, suspend and resume a job of 100M on a node of 1G
        right: 100M in use throughout
        slurm: none, and then 1G
    symptoms:
      - invariant: counter.matches-jobs
        symptom: memory too low
        after: [suspend]
        with: [selecttype=select/linear, suspend while running]
      - invariant: counter.matches-jobs
        symptom: memory too high
        after: [resume]
        with: [selecttype=select/linear, resume while suspended]

  - name: resumed-whole-node-stays-taken
    title: An idle node starts no job after a whole-node job was resumed beside another
    severity: policy
    releases: [22.05..26.05]
    note: Seen on 22.05, 24.11 and 26.05.
    examples:
      - scenario: whole-nodes-return-after-a-resume
        steps: with whole nodes, suspend a job, start another on its node, resume the first, and end both
        right: a job for all nodes starts
        slurm: it waits for good
    symptoms:
      - invariant: plan.progress
        symptom: waits beside free nodes
        with: [whole nodes, a job was resumed]
        shown_by: whole-nodes-return-after-a-resume

  - name: limited-suspender-uncounts-job
    title: A running job is counted on no CPU while a job that could suspend it waits for a limit
    severity: policy
    releases: [24.11..26.05]
    examples:
      - steps: under suspension by QOS, queue a preemptor that its QOS holds back, and start another job
        right: one CPU in use on each of its nodes
        slurm: none
    symptoms:
      - invariant: counter.matches-jobs
        symptom: cpus too low
        with: [preemption by suspend, a preemptor waits under a limit]
        scenario:
          schema: 1
          cluster: {nodes: [{names: 'n[1-3]', cpus: 2}], backfill: conservative, qos: [{name: q, priority: 5, preempts: [normal], group: {cpus: 1}}], preempt: {by: qos, mode: suspend}}
          steps:
            - submit: {job: a, nodes: 2, exclusive: true, qos: q}
            - submit: {job: b, nodelist: 'n[1-2]'}
