//! The scopes and excuses of `accounting.*` and `order.node-query`.

excuses! {
    scopes {
        Records: "The start, end, nodes, CPUs, account and user are compared, and the state of the last run. A record stays open \
            only while its job waits or its run goes on."
        Events: "A draining node has none until its last job has left. One outage may be several events that touch. A crash is \
            no excuse: the events must follow what the controller shows."
        Closed: "Each audit reads the last day again."
        Rollup: "The history gives each change to within the step that showed it, so each column has two bounds. Planned and \
            overcommitted are judged as their sum, the demand. A day or a month has the leeway of its hours, where the excuses \
            are counted. Figures of more than 64 bits are not asked for."
        Possible: "The columns add up to the reported time, and the database does not say that it had to cut them."
        Associations: "A reservation's idle time is shared equally among the associations of its users."
        NodeQuery: "The answer is compared with the node lists of the same records, which accounting.jobs compares with the \
            controller. Each audit asks about up to six nodes, over the last day and over the time since the audit before."
    }

    AccountingExcuse {
        RunOfNoLength = "run-of-no-length" [Records]
        "A run that may have had no length needs no record."

        EndsWhenItLastRan = "ends-when-it-last-ran" [Records] quirk
        "A job that is ended while suspended may be recorded as ending when it last ran."

        UndoneByCrash = "books-undone-by-crash" [Records, Closed, Rollup, Associations]
        "A crash has undone a change of a job or reservation, as the target declares that it may. The job's records may reopen, \
        and need only close when it has ended. Its time, or the reservation's, may count or not."

        DrainedUnderSuspendedJob = "drained-under-suspended-job" [Events, Rollup, Associations]
        "From the time that a job is suspended on a draining node until the node is empty or back in service, the node may count \
        as out of service or not, as schedulers differ on whether it has drained."

        OutageUnseen = "outage-unseen" [Events, Rollup, Associations]
        "Of several actions in one step, one may have taken a node out of service and another brought it back."

        EligibilityUnclear = "eligibility-unclear" [Rollup]
        "A job that was held, updated or requeued, or has a begin time, dependency, array or reservation, may add any part of its \
        wait to the demand, as schedulers differ on when it is eligible."

        HoldErasesDemand = "hold-erases-demand" [Rollup] quirk
        "A day or a month may have less demand than its hours had, as a later hold takes away the time at which a job became eligible."

        OverlapCountedTwice = "overlap-counted-twice" [Rollup, Associations] quirk
        "Where reservations overlap, a node may count once for each."

        OutageInMaintenance = "outage-in-maintenance" [Rollup, Associations] quirk
        "A node that is out of service under a reservation with both maint and ignore-jobs may be planned down or idle, as well as down."

        MaintenanceEndedLately = "maintenance-ended-lately" [Rollup, Associations]
        "A node that is out of service need not count as down within the resolution after its maintenance ends, as a scheduler may \
        take that long to notice."

        RanOutsideReservation = "ran-outside-reservation" [Rollup, Associations] quirk
        "The time that a job runs outside its reservation is charged, and need not count as allocated."

        ReservationChangedUnseen = "reservation-changed-unseen" [Rollup, Associations]
        "A reservation that may have changed twice in one step may have had any nodes and owners in between."

        ReservationBackdated = "reservation-backdated" [Rollup, Associations]
        "A reservation that is given a start or an end in the past may count from then, or only until then."

        TimeCountedTwice = "time-counted-twice" [Possible, Associations]
        "The history itself can come to more time than there was, as reservations overlap, or a job runs on a node that is reserved \
        for others or drained. The database may say that it cut the columns, and the charges may keep what was cut."

        ShareRoundedDown = "share-rounded-down" [Associations]
        "Each share of a reservation's idle time may be rounded down."

        UnallocatedTimeCharged = "unallocated-time-charged" [Associations]
        "A reservation with maint or ignore-jobs does not count as allocated, and its owners may be charged or not."

        OverlapChargedToEach = "overlap-charged-to-each" [Associations]
        "Where reservations overlap, the owners of each may be charged for a node that the cluster counts once."

        RunTouchesQuery = "run-touches-query" [NodeQuery]
        "A run that ended just as the time of the query begins, and so has no second inside it, may be returned or not."

        NodeListChangedUnderJob = "node-list-changed-under-job" [NodeQuery] quirk
        "A query by node may miss or misplace a job during whose run nodes were added or removed, with the database running."
    }
}
