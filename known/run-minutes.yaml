area: Run minutes
faults:
  - name: partition-qos-keeps-run-minutes
    title: A partition's QOS never gets its run minutes back
    severity: policy
    releases: [20.11..25.11]
    about: priority/basic never gives run minutes back to a partition's QOS.
    examples:
      - scenario: partition-qos-gets-run-minutes-back
        steps: with `priority/basic`, end a job of one hour in a partition with a QOS
        right: 0 run minutes
        slurm: "60"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: run-minutes too high
        with: [partition qos, no multifactor]
        shown_by: partition-qos-gets-run-minutes-back

  - name: run-minutes-return-unweighted
    title: Run minutes come back without their usage factor
    severity: policy
    releases: [20.11..25.11]
    about: priority/basic gives run minutes back without the usage factor.
    examples:
      - scenario: weighted-run-minutes-return
        steps: with `priority/basic`, end a job of one hour whose usage factor is 2
        right: 0 run minutes
        slurm: 60; with a factor below 1, an underflow
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: run-minutes too high
        with: [usage factor, no multifactor]
        shown_by: weighted-run-minutes-return
      - invariant: counter.no-underflow
        symptom: grp_used_tres_run_secs underflow
        also: [tres_run_secs underflow]
        with: [usage factor, no multifactor]
        releases: [22.05..25.11]
      - {invariant: counter.no-underflow, symptom: run-minutes wrapped, with: [usage factor, no multifactor], releases: [25.11]}
      - invariant: counter.matches-jobs
        symptom: run-minutes too low
        after: [finish, cancel]
        with: [usage factor, no multifactor]
        releases: [22.05..25.11]
        scenario:
          schema: 1
          cluster: {nodes: [{names: n1, cpus: 2}], qos: [{name: q, usage_factor: 0.0}]}
          steps:
            - submit: {job: a, qos: q}
            - submit: {job: b}
            - finish: a
      - {invariant: counter.no-underflow, symptom: grp_used_tres_run_secs underflow, also: [tres_run_secs underflow], with: [option usagefactor, no multifactor], releases: [22.05..25.11]}

  - name: new-limit-ignores-usage-factor
    title: A new time limit changes run minutes without their usage factor
    severity: policy
    releases: [20.11..23.02]
    about: A change of a running job's limit changes its run minutes without the usage factor.
    fix: 23.11.7, commit 20c4bede34
    examples:
      - scenario: weighted-run-minutes-follow-limit
        steps: cut the limit of a running job with a usage factor of 2 from 60 to 10 minutes
        right: at most 20 run minutes
        slurm: "70"
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: run-minutes too high
        with: [usage factor, "other job: update while running"]
        shown_by: weighted-run-minutes-follow-limit
      - invariant: counter.no-underflow
        symptom: grp_used_tres_run_secs underflow
        with: [usage factor, update while running]
        releases: [22.05, 23.02]

  - name: suspension-strands-run-minutes
    title: The run minutes of a suspended job stay counted
    severity: policy
    releases: [20.11..26.05]
    about: Run minutes do not follow a suspension, or a change of a suspended job's limit.
    examples:
      - scenario: suspended-run-minutes-follow-limit
        steps: cut the limit of a suspended job from 60 to 30 minutes
        right: at most 30 run minutes
        slurm: 60, and 30 stay when it ends
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: run-minutes too high
        with: ["other job: suspend while running"]
        shown_by: suspended-run-minutes-follow-limit
        releases: [22.05..26.05]
      - {invariant: counter.matches-jobs, symptom: run-minutes too high, with: [preemption by suspend], releases: [22.05..26.05]}
      - {invariant: counter.matches-jobs, symptom: run-minutes too low, with: [suspend while running], releases: [22.05..26.05]}
      - invariant: counter.matches-jobs
        symptom: run-minutes too low
        with: [preemption by suspend]
        shown_by: preempt-by-qos-suspend
        releases: [22.05..26.05]
      - invariant: counter.no-underflow
        symptom: grp_used_tres_run_secs underflow
        also: [tres_run_secs underflow]
        with: [preemption by suspend]
        releases: [22.05..26.05]
      - invariant: counter.no-underflow
        symptom: grp_used_tres_run_secs underflow
        also: [tres_run_secs underflow]
        with: [suspend while running]
        releases: [22.05..26.05]
      - invariant: counter.matches-jobs
        symptom: run-minutes too high
        with: [suspend while running]
        shown_by: suspended-run-minutes-follow-limit
        releases: [20.11]
      - {invariant: counter.no-underflow, symptom: run-minutes wrapped, with: [suspend while running], releases: [26.05]}

  - name: overrun-takes-others-run-minutes
    title: A job past its limit takes run minutes from other jobs
    severity: policy
    releases: [20.11..26.05]
    about: >-
      Cutting a job's limit to less than it has run takes the difference from the run minutes of other jobs, and
      priority/multifactor goes on taking off run minutes that the job does not have.
    note: In 20.11 the run minutes wrap to 307,445,734,561,825,825.
    examples:
      - scenario: cut-limit-leaves-others-run-minutes
        steps: with `priority/multifactor`, cut one of two jobs' limits to less than it has run
        right: the other's run minutes stay
        slurm: they fall, and underflow later
        real_clock: [22.05]
    symptoms:
      - invariant: counter.matches-jobs
        symptom: run-minutes too low
        with: [past its limit]
        shown_by: cut-limit-leaves-others-run-minutes
        releases: [22.05..26.05]
      - invariant: counter.no-underflow
        symptom: grp_used_tres_run_secs underflow
        also: [tres_run_secs underflow]
        with: [past its limit]
        shown_by: cut-limit-leaves-others-run-minutes
        releases: [22.05..26.05]
      - invariant: counter.no-underflow
        symptom: grp_used_tres_run_secs underflow
        also: [tres_run_secs underflow]
        with: ["other job: update while running"]
        shown_by: cut-limit-leaves-others-run-minutes
        releases: [22.05..26.05]
      - invariant: counter.matches-jobs
        symptom: run-minutes too high
        after: [update]
        with: [past its limit, update while running]
        shown_by: cut-limit-leaves-others-run-minutes
        releases: [20.11]

  - name: cut-job-passes-run-minutes
    title: A job with a minimum time passes its account's run minutes
    severity: policy
    releases: [26.05]
    about: The limit is tested with the job's minimum time, and the job then starts with a longer one.
    note: 22.05 and 24.11 pass.
    examples:
      - scenario: cut-job-stays-within-run-minutes
        steps: under a limit of 60 run minutes, submit a job of two CPUs for an hour, with a minimum of one minute
        right: at most 60 run minutes
        slurm: "118"
    symptoms:
      - invariant: limit.usage
        symptom: too many run-minutes
        with: [minimum time]
        shown_by: cut-job-stays-within-run-minutes

  - name: second-run-loses-usage-factor
    title: A requeued job with a minimum time counts its run minutes without their usage factor
    severity: policy
    releases: [26.05]
    examples:
      - steps: with a usage factor of 2, let a job with a minimum time end, restart, and requeue it
        right: "306 run minutes"
        slurm: "154"
    symptoms:
      - invariant: counter.matches-jobs
        symptom: run-minutes too low
        with: [usage factor, minimum time, requeued]
