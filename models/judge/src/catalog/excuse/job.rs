//! The scopes and excuses of `job.*`, but for health checks, and of `target.alive`.

excuses! {
    scopes {
        Transition: "The causes are commands, the time limit, the deadline, preemption, and the loss of a \
            node or block that the job runs on, or of the partitions or nodes without which it cannot run. Of the \
            commands for a completing job, the last one decides. Only a person's hold outlasts a requeue, and \
            preemption resumes no job that a person suspended. The state in which a job ends, and its exit code, match the cause. A \
            job is completing on a node for as long as its epilog is held there, and at most two \
            resolutions longer."
        TimeLimit: "A job that is seen past its limit is ended within the resolution."
        Eligible: "A dependency that was met once stays met, even if the other job is requeued. A requeue \
            sets a begin time of its own."
        Record: "The count of requeues rises once for each. A job has no begin time but the one that was asked for, or \
            a pause of up to five minutes after a requeue. A run that is over keeps its start, and shows an end within \
            the moment in which it ended, or its last suspension."
        Due: "Each duty may stay undone for two resolutions from when it is first seen, whatever else the job waits \
            for. A waiting job ends once its least limit no longer fits before its deadline. When a reservation is \
            over, its running jobs end, and those that wait are held or end. Accrual is judged where the target \
            counts it, for the 32 oldest waiting jobs: none accrues while held, before its begin time or its \
            dependencies, and each does that could run and has room under its limits, but for arrays and jobs with \
            a reservation or a buffer."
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
        "The scheduler holds a job whose reservation is over or no longer its user's, or that no nodes of any of \
         its partitions could run."

        SuspendedJobComesBackHeld = "suspended-job-comes-back-held" [Transition] quirk
        "A job that a person suspended is held when it is requeued."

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

        DeclaredEndsVictims = "declared-ends-victims" [Transition, Answer]
        "The target declares that jobs need not be requeued: a victim of preemption may end, and the command may be \
         refused."

        DeclaredArraySize = "declared-array-size" [Answer]
        "The array has a task beyond the highest that the target declares."

        DeclaredReservationOverrun = "declared-reservation-overrun" [Due]
        "The target declares that a job may run past the end of its reservation for a time."

        DeclaredRequeuePause = "declared-requeue-pause" [Record]
        "The target declares a longer pause after a requeue."

        PreemptedUnseen = "preempted-unseen" [Record]
        "Under preemption by requeue, a job may have started and been preempted again in each minute that the \
         clock jumped."

        DutyAcrossRestart = "duty-across-restart" [Due, Service]
        "A controller that has just started or reconfigured may take its time again."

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
