area: Daemons
faults:
  - name: padded-node-names-kill-reconfigure
    title: A reconfigure that changes nothing kills the controller
    severity: crash
    releases: [20.11, 22.05]
    about: A reconfigure that changes nothing is fatal if the nodes' numbers differ in padding and are declared out of order.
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
    releases: [26.05]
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
    releases: [22.05]
    about: slurmd's reconfigure signal sometimes kills the epilog of a job that ends with its partition, which drains the node.
    note: >-
      Seen only under the shim. The adapter avoids a reconfigure while a job is completing, but removing a running job's partition
      can still meet it.
    examples:
      - steps: remove the partition of a running job that has an epilog. No scenario shows this race reliably
        right: the epilog runs to its end
        slurm: it is killed, and the node is drained
    symptoms:
      - invariant: state.preserved
        symptom: drained without a cause
        after: [remove_partition]
        with: [remove_partition while running]
