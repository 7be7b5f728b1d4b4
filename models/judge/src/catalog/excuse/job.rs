//! The scopes and excuses of `job.*`, but for health checks, and of `target.alive`.

excuses! {
    scopes {
        Transition: "The causes are commands, the time limit, the deadline, preemption, and the loss of a \
            node, block or partition. The state in which a job ends, and its exit code, match the cause. A \
            job is completing on a node for as long as its epilog is held there, and at most two \
            resolutions longer."
        TimeLimit: "A job that is seen past its limit is ended within the resolution."
        Eligible: "A dependency that was met once stays met, even if the other job is requeued. A requeue \
            sets a begin time of its own."
        Preemption: "Whether a victim was needed is judged by plan.preemption. A victim that no command \
            has named resumes within two resolutions of having its nodes to itself."
        Alive: "It applies at every step. An adapter that fails or goes silent makes the run inconclusive \
            instead."
    }

    JobExcuse {
        StartedUnseen = "started-unseen" [Transition]
        "A waiting job may have started and lost its node within one moment."

        EndsWithReservation = "ends-with-reservation" [Transition, TimeLimit, Feasible]
        "A job may end with its reservation, however much of its limit is left."

        HeldAsStranded = "held-as-stranded" [Transition]
        "The scheduler holds a job that names a reservation, or that no nodes of one of its partitions \
         could run."

        OwnHoldLifted = "own-hold-lifted" [Transition]
        "The scheduler lifts a hold that no person asked for."

        ResumedAndPreempted = "resumed-and-preempted" [Transition]
        "Where jobs are preempted, a resumed job may be suspended again at once."

        RequeuedJobStagesOut = "requeued-job-stages-out" [Transition] quirk
        "A requeued job that was shown as waiting is shown as staging out while the back end is at that."

        DeclaredRequeueExit = "declared-requeue-exit" [Transition]
        "The job's script exited with a code for which the target declares that it requeues."

        DeclaredCancelsUnmeetable = "declared-cancels-unmeetable" [Transition]
        "The target declares that it cancels a job whose dependency can never be met."

        DeclaredEndsVictims = "declared-ends-victims" [Transition]
        "The target declares that a victim of preemption may end instead of being requeued."

        ForgottenAsItEnds = "forgotten-as-it-ends" [NotLost]
        "The job vanishes in the moment in which it is finished or cancelled, as a scheduler need not show \
         ended jobs."

        YearMeansNever = "year-means-never" [TimeLimit, Transition, CutLimit] quirk
        "Any end that is a year or more away stands for none."

        SuspendedUnseen = "suspended-unseen" [TimeLimit]
        "Preemption suspended or resumed the job during a jump of the clock, so its end may be off by that \
         jump."

        OverdueAcrossRestart = "overdue-across-restart" [TimeLimit]
        "A controller that has just started may take its time again to end an overdue job."

        DeclaredOvertime = "declared-overtime" [TimeLimit]
        "The target declares that a job may run past its limit for a time."

        UpdatedAtOnce = "updated-at-once" [Eligible]
        "The job was updated in the moment of its start, which may have come first."

        TiersChangedAtOnce = "tiers-changed-at-once" [Preemption]
        "A partition was updated in the same moment, so its tier may have been another."
    }
}
