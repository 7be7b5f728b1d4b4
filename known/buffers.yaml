area: Burst buffers
about: >-
  These are faults of `burst_buffer/datawarp`, with the [settings and the stand-in](cray.md#burst-buffers) of the adapter. Each cause was
  checked in the source, but for that of `removed-node-strands-buffer`. None was tried on a real DataWarp. Those named `lua-` are of
  `burst_buffer/lua`, and show only with [`--buffer-lua`](cray.md#a-vendors-tool).
faults:
  - name: granted-size-ignored
    title: A buffer is counted at the size that was ordered, not granted
    severity: policy
    releases: [20.11..26.05]
    about: A buffer keeps the size that Slurm ordered, whatever the back end granted, until a restart.
    examples:
      - scenario: granted-size-is-counted
        steps: >-
          the back end grants a granule more than was asked, and says so in `real_size`. A change of granularity does the same to
          any buffer
        right: 436032M
        slurm: 218016M, until a restart
    symptoms:
      - invariant: buffer.matches-back-end
        symptom: job buffer keeps the size that was ordered
        shown_by: granted-size-is-counted
      - {invariant: buffer.matches-back-end, symptom: persistent buffer keeps the size that was ordered, releases: [22.05..26.05]}

  - name: crash-loses-buffers-pool
    title: A crash loses a new buffer's pool
    severity: policy
    releases: [20.11..26.05]
    about: A buffer's pool is only in a state file that is saved every 30 s.
    examples:
      - scenario: buffer-keeps-pool-after-crash
        steps: make a buffer in a second pool, and kill the controller before its next save, 30 s later
        right: that pool
        slurm: "`Pool=(null)`, counted in the first"
    symptoms:
      - invariant: buffer.matches-back-end
        symptom: persistent buffer has no pool
        after: [crash]
        shown_by: buffer-keeps-pool-after-crash
      - {invariant: buffer.matches-back-end, symptom: job buffer has no pool, after: [crash], releases: [22.05..26.05]}
      - invariant: buffer.matches-back-end
        symptom: job buffer has no pool
        after: [time]
        with: [crash while pending]
        releases: [22.05..26.05]

  - name: outside-buffer-has-no-pool
    title: A buffer made outside Slurm is counted in the wrong pool
    severity: policy
    releases: [20.11..26.05]
    about: Slurm never learns the pool of a buffer that it did not make.
    examples:
      - scenario: outside-buffer-keeps-pool
        steps: make a buffer in a second pool without Slurm
        right: that pool
        slurm: "`Pool=(null)`, counted in the first"
    symptoms:
      - {invariant: buffer.matches-back-end, symptom: outside buffer has no pool, shown_by: outside-buffer-keeps-pool}

  - name: granularity-resets
    title: The default pool's granularity falls to one byte
    severity: policy
    releases: [20.11..26.05]
    about: >-
      A reconfigure, or the first contact with slurmdbd after a start without it, sets the default pool's granularity to one byte
      until the next poll.
    examples:
      - scenario: granularity-survives-reconfigure
        steps: reconfigure
        right: the first pool keeps its granularity
        slurm: 1 byte until the next poll, so new jobs are not rounded
        not_on: [23.11..26.05]
      - scenario: granularity-survives-the-databases-return
        steps: with a job, restart while slurmdbd is stopped, and start that
        right: the first pool keeps its granularity
        slurm: 1 byte until the next poll
    symptoms:
      - invariant: buffer.matches-back-end
        symptom: granularity that the pool never had
        after: [reconfigure, remove_partition]
        shown_by: granularity-survives-reconfigure
        releases: [20.11..23.02]
      - invariant: buffer.matches-back-end
        symptom: granularity that the pool never had
        after: [start_database]
        shown_by: granularity-survives-the-databases-return

  - name: refused-buffer-frees-twice
    title: The space of a refused buffer is given back twice
    severity: policy
    releases: [22.05..26.05]
    about: The space of a failed setup is given back at once, and again at teardown.
    examples:
      - scenario: refused-buffer-returns-space-once
        steps: the back end refuses a job's buffer while others are in use. Teardown then gives its space back again
        right: used space is the sum of the buffers
        slurm: less by the refused size, or an underflow
    symptoms:
      - invariant: buffer.pools-add-up
        symptom: pool use too low
        with: [job buffer refused]
        shown_by: refused-buffer-returns-space-once
      - invariant: buffer.pools-add-up
        symptom: user use too low
        with: [job buffer refused]
        shown_by: refused-buffer-returns-space-once
      - invariant: counter.no-underflow
        symptom: used_space underflow
        also: [user limit underflow, limit underflow]
        with: [job buffer refused]

  - name: existing-buffer-underflows-request
    title: A request to create a buffer that is there already underflows
    severity: policy
    releases: [20.11..26.05]
    about: A job that would create a buffer which is there takes that buffer's size off its own request.
    examples:
      - scenario: smaller-request-finds-its-buffer
        steps: a job asks to create, with 1G, a persistent buffer that is there with 2G
        right: no message
        slurm: "`Persistent buffer size underflow`"
    symptoms:
      - {invariant: counter.no-underflow, symptom: Persistent buffer size underflow, shown_by: smaller-request-finds-its-buffer}

  - name: destroying-late-buffer-holds-job
    title: A job is held for destroying a buffer that was made after its stage-in began
    severity: work
    releases: [20.11..26.05]
    about: A job is held if the buffer that it destroys was made after its stage-in had begun, though the buffer is destroyed.
    examples:
      - scenario: late-buffer-is-destroyed-without-a-hold
        steps: make a persistent buffer while the job that is to destroy it stages in
        right: the job starts
        slurm: the buffer is destroyed, and the job is held with an error
    symptoms:
      - invariant: job.transition
        symptom: held without a cause
        with: [destroys a buffer, persistent buffer removed]
        shown_by: late-buffer-is-destroyed-without-a-hold

  - name: removed-node-strands-buffer
    title: A job with a buffer waits for good after its node is removed
    severity: work
    releases: [20.11, 25.11, 26.05]
    about: A job that a restart requeues, because its node is gone, never stages out. It keeps its buffer and waits for good.
    examples:
      - scenario: removed-node-frees-its-jobs-buffer
        steps: restart without the node of a running job that has a buffer
        right: the job stages out and runs again
        slurm: it keeps its buffer, and still waits an hour later
    symptoms:
      - invariant: buffer.no-leak
        symptom: buffer left after stage-in done
        with: [buffer, remove_nodes while running]
        shown_by: removed-node-frees-its-jobs-buffer

  - name: restart-stages-out-in-teardown
    title: A restart stages out a buffer that is being torn down
    severity: work
    releases: [22.05..26.05]
    about: A restart stages out again a buffer whose stage-out failed and whose teardown has begun.
    examples:
      - scenario: restart-resumes-teardown-after-failure
        steps: fail a stage-out, and restart during the teardown that follows
        right: the teardown is repeated
        slurm: a stage-out begins on the buffer that was being torn down
    symptoms:
      - invariant: buffer.stage-order
        symptom: stage-out after teardown
        with: [rebuild while stage-out]
        shown_by: restart-resumes-teardown-after-failure

  - name: teardown-cuts-stage-out
    title: A requeued job's buffer is torn down in the middle of its stage-out
    severity: work
    releases: [22.05..26.05]
    about: Backfill's estimate resets the stage of a requeued job that only uses or creates a persistent buffer.
    examples:
      - scenario: requeued-job-finishes-stage-out
        steps: requeue a job that only uses or creates a persistent buffer, and let its stage-out take over two minutes
        right: it waits for the stage-out
        slurm: a second `setup`, and then `teardown` in the middle of the stage-out
    symptoms:
      - invariant: buffer.stage-order
        symptom: setup before teardown
        with: [requeued, uses a buffer]
        shown_by: requeued-job-finishes-stage-out
      - {invariant: buffer.stage-order, symptom: setup before teardown, with: [requeued, creates a buffer]}
      - invariant: buffer.stage-order
        symptom: teardown during stage-out
        with: [requeued, uses a buffer, job buffer refused]
        shown_by: requeued-job-finishes-stage-out
      - invariant: buffer.stage-order
        symptom: teardown during stage-out
        with: [requeued, creates a buffer, job buffer refused]

  - name: failed-stage-blocks-requeued-job
    title: A requeued job waits for good after a stage of its last run failed
    severity: work
    releases: [20.11..26.05]
    about: The failure of a stage stays the job's reason, and no job with that reason is eligible.
    examples:
      - scenario: requeued-job-runs-after-failed-stage-out
        steps: requeue a job, and fail the stage-out of its last run
        right: it runs again, or is held
        slurm: it waits for good with its priority, as the failure stays its reason
      - scenario: requeued-job-runs-after-failed-teardown
        steps: requeue a job, and fail the teardown of its last run
        right: it runs again, or is held
        slurm: it waits for good with its priority, as the failure stays its reason
    symptoms:
      - invariant: buffer.progress
        symptom: waits beside free space after a failed stage-out
        shown_by: requeued-job-runs-after-failed-stage-out
      - invariant: buffer.progress
        symptom: waits beside free space after a failed teardown
        shown_by: requeued-job-runs-after-failed-teardown

  - name: staged-job-shares-a-plan
    title: A job that has been staged in is planned on top of a higher job
    severity: display
    releases: [22.05]
    about: Backfill tests no overlap for a job whose reason names its buffer, and that reason outlasts the stage-in.
    examples:
      - scenario: staged-job-keeps-its-plan
        steps: submit a job with a buffer behind another that waits for the same node
        right: it is planned after that job
        slurm: both are planned at the same time
    symptoms:
      - invariant: plan.feasible
        symptom: planned node is kept for another
        with: [buffer, waiting]
        shown_by: staged-job-keeps-its-plan

  - name: lua-crash-forgets-buffer
    title: A crash makes the Lua plugin forget a new buffer
    severity: policy
    releases: [22.05, 26.05]
    about: The plugin saves its buffers only when it polls, and has no call that reads them back.
    examples:
      - steps: crash the controller a few seconds after a job has got its buffer
        right: the buffer is shown and counted
        slurm: it is neither
    symptoms:
      - {invariant: buffer.matches-back-end, symptom: job buffer not shown, with: [lua plugin, crash while pending]}
      - {invariant: buffer.matches-back-end, symptom: job buffer not shown, with: [lua plugin, crash while running]}

  - name: lua-cancel-leaks-buffer
    title: The Lua plugin now and then leaves the buffer of a cancelled job
    severity: work
    releases: [22.05]
    about: A cancel has slurmscriptd kill the job's scripts, and starts its teardown at once. The kill can hit that teardown, which is not tried again.
    examples:
      - steps: on a busy machine, cancel a job that is staged in and waits
        right: its buffer is torn down
        slurm: seldom, the script gets no teardown
    symptoms:
      - {invariant: buffer.no-leak, symptom: buffer left after stage-in done, with: [lua plugin, cancel while pending]}
