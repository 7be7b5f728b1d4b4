//! The scopes and excuses of `state.*` and `width.round-trip`.

excuses! {
    scopes {
        Preserved: "Estimates and priorities may change."
        Answer: "A refusal is wrong only if the judge finds the command sound both before the moment and after it. A \
            job is sound if it could run alone in each of its partitions, on nodes in service and within its limits; \
            a reservation, if its nodes are free of jobs and other reservations in every occurrence. Counts from \
            2^15 and times of a year or more may be refused, as may anything with a buffer or on a Blue Gene, and \
            changes to the configuration. A command that finds its subject in the wrong state may be accepted. The \
            actions of a moment are judged up to the first that is accepted."
        Refusal: "It applies to what a refused command names, and to all that a moment changes if all its \
            commands were refused."
        ReadsBack: "Time limits and memory may be rounded up to the declared units. A request need not \
            name a node or a partition that is no longer there. Jobs that are completing or over are not \
            read."
        Width: "It applies to counts and seconds from 2^15 and to sizes from 2^31 bytes. A refusal is \
            fine. A difference that is neither a wrap at 16 or 32 bits nor a float's rounding is reported \
            under state.* unless the number is 2^31 or more. It also applies to usage from 2^31 \
            CPU-seconds, where a figure that is off by a multiple of 2^32, or is negative, has wrapped."
    }

    StateExcuse {
        UnsavedAtCrash = "unsaved-at-crash" [Preserved]
        "A job, node or reservation changed within the time that the target declares a crash may undo. No \
         invariant concludes anything from its history until it is gone, or for a node until such jobs \
         have left it. Counters must still add up."

        ForgottenByCrash = "forgotten-by-crash" [Preserved]
        "A crash did undo part of a job's history, which its nodes remember, and its id may be given out \
         again. All jobs and nodes count as unsaved until the declared time has passed again, and the jobs \
         of that time and any that may have the lost ids are over."

        ExclusiveByCluster = "exclusive-by-cluster" [ReadsBack]
        "The job is shown as exclusive because the cluster, the target or one of its partitions gives \
         whole nodes."

        ExclusiveAfterUpdate = "exclusive-after-update" [ReadsBack]
        "An updated job is shown as exclusive, as it may have been in an exclusive partition."

        ExclusiveForBuffer = "exclusive-for-buffer" [ReadsBack, AsRequested] quirk
        "A job with a burst buffer is made exclusive."

        CutToMinimumTime = "cut-to-minimum-time" [ReadsBack]
        "A job with a minimum time has its limit cut as far as that."

        LimitForDeadline = "limit-for-deadline" [ReadsBack] quirk
        "A job with a deadline and no limit is given one."

        MinimumTimeAfterUpdate = "minimum-time-after-update" [ReadsBack] quirk
        "An update changes the job's minimum time along with its limit."

        BeginPutOffForBuffer = "begin-put-off-for-buffer" [ReadsBack, Record] quirk
        "A job's begin time is put off by up to the declared lag while its buffer is staged in again."

        DrainedPartitionDropped = "drained-partition-dropped" [ReadsBack] quirk
        "A job that waits in several partitions loses one that is drained."

        CutFromReservation = "cut-from-reservation" [ReadsBack]
        "A job loses a reservation that is gone or is no longer its user's."
    }
}
