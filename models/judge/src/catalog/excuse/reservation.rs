//! The scopes and excuses of `reservation.*`, and of how a reservation reads back.

excuses! {
    scopes {
        Owners: "A job outside it may use its nodes if the job's limit ends before any occurrence starts. Where reservations share \
            a node, one with maint goes before one with overlap, and that before any other. A job that has lost its reservation \
            starts only once a person has released or requeued it."
        ReservedNodes: "In no occurrence does it take a node from another reservation unless one has maint or overlap, or from a \
            job unless it has ignore-jobs. A count is taken from the first partition. With replace-down it exchanges a node that is \
            down or drained, when another is free, and no other."
        Lifetime: "One that is made or updated must be shown, unless it is over or may be purged already."
    }

    ReservationExcuse {
        ChangedAtStart = "reservation-changed-at-start" [Owners]
        "The reservation changed, or a command named the job, in the moment of the job's start, and the start may have come first."

        NamedTwice = "reservation-named-twice" [Lifetime]
        "Several actions of one moment name the reservation, and the states between them are not shown."

        NodesChangedAgain = "reserved-nodes-changed-again" [ReservedNodes]
        "Another action of the moment may have changed the reservation's nodes again."

        JobCameAtOnce = "job-came-with-reservation" [ReservedNodes]
        "The job started, was suspended or resumed in the second in which the reservation was made, and may have come after it."

        OverSuspendedJob = "reserved-over-suspended-job" [ReservedNodes] quirk
        "A reservation may take the nodes of a suspended job."

        PickedAgain = "reserved-nodes-picked-again" [ReservedNodes]
        "A reservation that was made by count may exchange a node that is out of service or has left the first partition."

        KeptForJobs = "reservation-kept-for-jobs" [Lifetime] quirk
        "A reservation may outlast its end while jobs still name it."

        PurgeCountedLate = "purge-counted-late" [Lifetime] quirk
        "A purge may take twice the idle time, as the scheduler counts that from when it first looks."

        Uprooted = "reservation-uprooted" [Lifetime] quirk
        "A reservation that was made by count may go when a partition is removed, as it is tied to the one that it came from."

        WaitRestarted = "reservation-wait-restarted" [Lifetime, ReservedNodes]
        "A restart or reconfigure begins the wait for an end, a purge or a spare node again."

        PastStartMovedUp = "past-start-moved-up" [ReadsBack]
        "A reservation's start in the past may be moved up to now, with or without its end."

        CutToAYear = "reservation-cut-to-a-year" [ReadsBack] quirk
        "A reservation of a year or more may show any end that is at least a year from its start."
    }
}
