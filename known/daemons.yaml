area: Daemons
faults:
  - name: padded-node-names-kill-reconfigure
    title: A reconfigure that changes nothing kills the controller
    severity: crash
    releases: [20.11..23.02]
    about: A reconfigure that changes nothing is fatal if the nodes' numbers differ in padding and are declared out of order.
    logs: [node names changed before reconfiguration]
    examples:
      - scenario: reconfigure-keeps-mixed-node-names
        steps: declare `n[99-100]` and then `n000`, and reconfigure with no change
        right: it runs on
        slurm: "`fatal: hostnames inconsistency detected`"
        real_clock: [22.05]
    symptoms:
      - invariant: target.alive
        symptom: "slurmctld exited: hostnames inconsistency detected"
        after: [reconfigure, remove_partition]
        shown_by: reconfigure-keeps-mixed-node-names

  - name: unsaved-state-stops-restart
    title: A new cluster does not start again after a crash
    severity: crash
    releases: [25.05..26.05]
    about: A controller that is killed before it has first saved all its state refuses to start again.
    examples:
      - scenario: new-cluster-survives-a-crash
        steps: with accounts, kill a new cluster's controller in its first five minutes
        right: it starts again
        slurm: "`fatal: No Assoc usage file`; or the same of the job or reservation state"
        real_clock: [26.05]
    symptoms:
      - invariant: target.alive
        symptom: "slurmctld exited: No Assoc usage file to recover"
        after: [crash]
        shown_by: new-cluster-survives-a-crash
      - {invariant: target.alive, symptom: "slurmctld exited: No job state file to recover", after: [crash]}
      - {invariant: target.alive, symptom: "slurmctld exited: No reservation state file to recover", after: [crash]}

  - name: slurmd-spins-under-epilog
    title: slurmd spins after a reconfigure while an epilog runs
    severity: crash
    releases: [26.05]
    about: A slurmd that reconfigures while an epilog runs spins at full CPU, as after the removal of a running job's partition.
    note: >-
      Seen only under the shim. The adapter avoids a reconfigure while a job is completing, but removing a running job's partition
      can still meet it.
    examples:
      - steps: submit a job with a held epilog, remove its partition, and wait. It takes 30 s or more to tell
        right: slurmd rests
        slurm: slurmd spins at full CPU
    symptoms:
      - {invariant: target.alive, symptom: slurmd never comes to rest, with: [remove_partition while running]}

  - name: reconfigure-kills-epilog
    title: A reconfigure sometimes kills an epilog and drains its node
    severity: policy
    releases: [20.11..24.05]
    about: slurmd's reconfigure signal sometimes kills a running epilog, which drains the node.
    note: Seen on 22.05 and 23.02, and only under the shim.
    examples:
      - steps: >-
          reconfigure while a job is in its epilog, or remove the partition of a running job that has one. Three reconfigures
          beside four epilogs showed this race in one run of six
        right: the epilog runs to its end
        slurm: it is killed, and the node is drained
    symptoms:
      - invariant: state.preserved
        symptom: drained without a cause
        also: [left before its epilog ended]
        after: [remove_partition]
        with: [remove_partition while running]
      - invariant: state.preserved
        symptom: drained without a cause
        also: [left before its epilog ended]
        after: [reconfigure, remove_partition]
        with: [rebuild while completing]

  - name: second-buffer-agent-hangs-stop
    title: With a burst buffer in use, the controller hangs as it stops
    severity: crash
    releases: [23.02]
    about: >-
      slurmscriptd runs a second copy of the DataWarp plugin's agent, which dies of SIGFPE at a job's buffer. A controller that is
      stopped then waits for slurmscriptd for ever.
    cause: The agent calls `find_job_record` in a process that has no table of jobs. Commit e1d007f3b1 brought the plugin there.
    note: 23.11 and 24.05 load the plugin there too, and pass the scenario.
    examples:
      - scenario: granted-size-is-counted
        steps: run a job with a buffer for some minutes, and restart
        right: the controller stops, and starts again
        slurm: it never exits
    symptoms:
      - invariant: target.alive
        symptom: slurmctld does not stop
        after: [restart, add_nodes, remove_nodes, upgrade]
        with: [buffer]
        shown_by: granted-size-is-counted

  - name: backup-dies-of-a-buffer
    title: A backup controller crashes when a job gets a burst buffer
    severity: crash
    releases: [24.11..26.05]
    about: The backup polls the back end, and looks the buffer up in a table of jobs that it has not made.
    note: Seen on 24.11 and 26.05.
    examples:
      - steps: with a backup controller, give a job a DataWarp buffer and wait for the next poll
        right: the backup stands by
        slurm: SIGFPE in `find_job_record`
    symptoms:
      - invariant: target.alive
        symptom: slurmctld got SIGFPE
        with: [backup]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1}], backup: true, pools: [{name: p, granularity: 1G, granules: 1}]}
          steps:
            - submit: {job: a, buffer: {size: 1G}}
            - advance: 2m

  - name: removed-node-trigger-stops-restart
    title: The controller does not start once a node with a trigger is removed
    severity: crash
    releases: [22.05..26.05]
    logs: [Incomplete trigger record]
    examples:
      - steps: set a trigger on a node, take the node out of slurm.conf, and restart
        right: the trigger is dropped
        slurm: "`fatal: Incomplete trigger data checkpoint file`"
    symptoms:
      - invariant: target.alive
        symptom: "slurmctld exited: Incomplete trigger data checkpoint file start with -i to ignore this using -i will lose the data that be recovered"
        after: [remove_nodes]
        with: [option trigger elsewhere]
        scenario:
          schema: 1
          cluster: {nodes: [{names: 'n[1-2]'}]}
          steps:
            - event: {nodes: n1, slurm: [trigger=--down]}
            - remove_nodes: n1

  - name: shutdown-outruns-agents
    title: The controller crashes as it stops while it still calls dead nodes
    severity: crash
    releases: [26.05]
    logs: [agent_fini left agent threads active]
    examples:
      - steps: kill the slurmd of a heterogeneous job's nodes, and restart
        right: it stops
        slurm: "at times `agent_fini: left 3 agent threads active`, and SIGSEGV"
    symptoms:
      - {invariant: target.alive, symptom: slurmctld got SIGSEGV, after: [restart, add_nodes, remove_nodes], with: [option slurmd-dies elsewhere, option heterogeneous-job]}

  - name: shutdown-outruns-buffer-threads
    title: The controller crashes as it stops while burst buffer scripts run
    severity: crash
    releases: [22.05]
    about: By its source, the controller unloads the plugin once each script is killed, and does not wait for the threads that ran them.
    cause: "`track_script_flush`, and then `bb_g_fini`, in `controller.c`"
    examples:
      - steps: on a busy machine, restart while a stage-in runs
        right: it stops
        slurm: seldom, SIGSEGV
    symptoms:
      - {invariant: target.alive, symptom: "slurmctld got SIGSEGV without a stack, as it ends its scripts", with: [buffer]}

  - name: far-end-spins-planner
    title: The controller hangs for good when it plans behind a job with a limit of decades
    severity: crash
    releases: [24.11]
    about: A scheduler's thread spins with its locks held, if a waiting job needs two running jobs to end and one of them has a limit of decades.
    cause: The will-run test of select/cons_tres widens an `int` until it reaches the next job's end, and it wraps first.
    fix: 25.05.6 and 25.11.1, commit 02a6635b50
    note: Debian's build of 22.05 has the same loop, and gets past it.
    examples:
      - steps: run a job of one hour and one of 30,000 days, and submit a third that needs both nodes. It takes 30 s or more to tell
        right: it waits
        slurm: the backfill thread spins, and `squeue` times out
        real_clock: [24.11]
    symptoms:
      - {invariant: target.alive, symptom: slurmctld never comes to rest, with: [limit of decades]}

  - name: requeue-beside-down-node-crashes
    title: The controller crashes after a completing job with a down node is requeued
    severity: crash
    releases: [24.11]
    about: A completing job that is requeued while one of its nodes is down crashes the controller when that next tries to end it.
    examples:
      - steps: let a job of two nodes time out with held epilogs, set one node down, requeue the job, and wait
        right: it completes on the other node, and waits
        slurm: SIGSEGV in `re_kill_job`
    symptoms:
      - invariant: target.alive
        symptom: slurmctld got SIGSEGV
        after: [time]
        with: [down while completing, requeue while completing]
        scenario:
          schema: 1
          cluster: {nodes: [{names: 'n[1-2]'}]}
          steps:
            - submit: {job: a, nodes: 2, epilog: held}
            - advance: 1h
            - down: n1
            - requeue: a
            - advance: 1m
