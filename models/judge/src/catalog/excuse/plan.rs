//! The scopes and excuses of `plan.*`.

excuses! {
    scopes {
        NoSlip: "It covers the first eligible job among those that compete for its nodes, cables or \
            licenses, and the next eleven if the target plans every job, among the first 64 of the queue. \
            Each estimate is compared with the earliest since the last cause, so small slips cannot add \
            up. Freed resources and lower jobs are never causes, and a node that is completing or in its \
            health check allows only a start of now plus the resolution."
        Kept: "It needs no estimate: the judge works out when enough nodes will be free. The job may be \
            three resolutions late. From when it is due, a lower job that may keep its nodes for longer \
            than that breaks the promise too."
        Feasible: "Planned nodes are enough, are in service, and have room once the jobs whose limit ends \
            by then, and those that the job may preempt, are gone. A later start for which no nodes are \
            shown claims nothing. Where every job is planned, a node has room for the job beside each higher \
            plan that it meets for over two resolutions. A planned Blue Gene block needs no name, but is legal and has its nodes \
            by then; its cables and boxes are reported under block.*."
        Progress: "It fires only with a witness: nodes in service that satisfy the whole request, with no \
            epilog, suspended job, reservation or possibly higher job in the way, for more than two \
            resolutions. Generated cases end by healing every fault, draining the queue and submitting \
            earlier requests again. On a Blue Gene the witness, here and in plan.kept, is a free block: a \
            listed one, an aligned small one, a box that neither wraps nor skips, or whole node cards for \
            a sub-block job, as schedulers differ in which others they try."
        Order: "A job of the same partition that asks for at least as much of everything must not pass the \
            first job. Without backfill no job of its partition may. It covers moments that have none of \
            the causes of plan.no-slip."
        Priority: "Two waiting jobs are compared only where the weights leave no doubt. Fair share may \
            be anything in its range, but that an account with shares and no usage goes before the only one that \
            has run a job, for a minute or more, while the target promises that `usage_lasts` and has had no crash, \
            failover or opaque option. That leaves out arrays, and jobs with a dependency or a begin time."
        Earliest: "The gaps are those of plan.backfill, at any time ahead. The expected start may be three \
            resolutions later than the first, and has two resolutions to follow a change. Where only the \
            first job is planned, a job counts as first if nothing may be kept for those before it. Of an \
            array's like tasks, the one with the earliest start answers for all."
        Backfill: "It covers the first twelve waiting jobs on up to 128 nodes, if a plan is promised, but \
            no Blue Gene and no job with a buffer. A higher job keeps the whole nodes that it shows, from \
            its expected start for its limit. One that shows no plan, or not all its plans, keeps every \
            node that it could use from the soonest time at which it could start. Nothing is kept for a job \
            that is held, waits for a dependency, is at a limit or a throttle, or has no open partition or \
            too few nodes in service. The gap must be four resolutions longer than the job's limit, and be \
            there for two."
        CutLimit: "The causes are the deadline, the partition's maximum time, a limit on run minutes, the \
            end of the job's reservation, and another reservation or what may be kept for a higher job on \
            the nodes or licenses that it got. A waiting job has only the first three, and a running one \
            none. The cut may go two resolutions and one unit further. A start that comes together with \
            other commands, or where plan.backfill does not reach, is not judged."
        Victims: "Which victims are picked is the scheduler's choice, but none could have stayed beside the \
            jobs that preempted it. A job for which alone victims were taken starts within two resolutions \
            of their leaving, if it is first and there is none of the causes of plan.no-slip. It covers up \
            to 128 nodes, but no Blue Gene and no moment of several commands."
    }

    PlanExcuse {
        ControllerRebuilt = "controller-rebuilt" [NoSlip, Kept, Progress]
        "The controller restarted or reconfigured, and plans anew."

        NodeLost = "node-lost" [NoSlip, Kept, Progress]
        "A node or a block was taken out of service."

        LimitsChanged = "limits-changed" [NoSlip, Kept, Progress]
        "The limits of a QOS or an account were changed."

        PartitionChanged = "partition-changed" [NoSlip, Kept, Progress]
        "A partition changed."

        ReservationChanged = "reservation-changed" [NoSlip, Kept, Progress]
        "A reservation was made, changed or ended."

        JobOnNodesGrew = "job-on-nodes-grew" [NoSlip, Kept, Progress]
        "A job on nodes was given more time or other licenses."

        JobInterrupted = "job-interrupted" [NoSlip, Kept, Progress]
        "A job on nodes was suspended, resumed, requeued or preempted, or may have been unseen."

        JobOverran = "job-overran" [NoSlip, Kept, Progress]
        "A job has run past its limit by more than the resolution."

        RivalStarted = "rival-started" [NoSlip, Kept, Progress]
        "A competing job started that may have been higher."

        PassedInOtherQos = "passed-in-other-qos" [NoSlip, Kept, Progress, Order]
        "A job of several QOS started. It shows only the one that it runs in, and another may have put it ahead."

        JobCommanded = "job-commanded" [NoSlip, Kept, Progress]
        "A command, such as an update, named the waiting job itself."

        HigherPlanChanged = "higher-plan-changed" [NoSlip]
        "The jobs that may go before it changed, or their plans did, or one of them got its buffer."

        RunEndedAhead = "run-ended-ahead" [NoSlip]
        "A run or an epilog ended, so higher jobs may move up by less than their rounded starts show. The \
         first job has no such excuse."

        LimitInTheWay = "limit-in-the-way" [NoSlip, Progress, Earliest, Backfill]
        "A limit of a QOS or an account may hold the job back."

        BehindSeveralPartitions = "behind-several-partitions" [NoSlip]
        "A higher job waits in several partitions or QOS, and shows only one of its plans."

        WaitsForSwitches = "waits-for-switches" [NoSlip]
        "The job, or a higher one, asks for few switches, and may pass up the nodes that its plan shows."

        BehindLimitedJob = "behind-limited-job" [NoSlip] quirk
        "The judge cannot tell whether a limit holds a higher job back, and the target shows a start either way."

        BeyondDeclaredDepth = "beyond-declared-depth" [NoSlip, Progress, Earliest, Backfill]
        "The job stands deeper in the queue than the target declares that it looks."

        BeyondDeclaredWindow = "beyond-declared-window" [NoSlip, Kept, Earliest]
        "The start lies beyond the window that the target declares."

        LicensesNotPlanned = "licenses-not-planned" [NoSlip]
        "A license is short, and the target declares that it does not plan licenses."

        DeadlineAtRisk = "deadline-at-risk" [NoSlip, Progress]
        "The job may no longer meet its deadline."

        DueJobLosesSlot = "due-job-loses-slot" [NoSlip]
        "The job is due and has not started, so a reservation or a higher job may take its slot."

        StartRestsOnRounding = "start-rests-on-rounding" [NoSlip]
        "The job's limit reaches into a reservation or a higher job's plan on its nodes, so its start \
         rests on rounding."

        JobLingers = "job-lingers" [Kept, Feasible]
        "A job is completing or past its limit. What is due is counted from when the last such job left."

        BesideReservation = "beside-reservation" [Kept]
        "A reservation has nodes that the job could use, so the scheduler may keep others for it than the \
         judge would."

        TasksShareARecord = "tasks-share-a-record" [Feasible] quirk
        "Several tasks of an array show one start and the same nodes, as the target keeps one record for \
         them."

        UnplannedBeforeReservation = "unplanned-before-reservation" [Earliest] quirk
            "A job has no expected start until its reservation begins, or begins again."
        WaitsInOtherPartition = "waits-in-other-partition" [Progress]
        "Without backfill, a job that lacks nodes in one of its partitions holds itself up in the others."

        RefusedWithNodesOut = "refused-with-nodes-out" [Progress]
        "A request is refused while a node is out of service."

        DeclaredCompletingPause = "declared-completing-pause" [Progress]
        "The target declares that no job need start for a time after another began completing."

        DeclaredEpilogAsRun = "declared-epilog-as-run" [Progress]
        "The target declares that its plan takes a completing job to stay until its limit. No start is owed meanwhile."

        DeclaredMostJobs = "declared-most-jobs" [Progress, Answer]
        "More jobs were submitted than the target declares that it keeps."

        DeclaredCoarsePlans = "declared-coarse-plans" [NoSlip, Earliest]
        "The target declares that an expected start is only an upper bound. It may be late, and may slip \
         when a job starts, ends or gets another limit."

        DeclaredReplanDelay = "declared-replan-delay" [NoSlip]
        "The target declares that its plan follows a cause only after a time. No plan is judged until then."

        DeclaredKeepsForLimited = "declared-keeps-for-limited" [Backfill]
        "The target declares that it keeps nodes for a job that a limit holds back."

        DeclaredExemptTime = "declared-exempt-time" [Victims]
        "The target declares that it preempts no job that has run for so short a time."

        PreemptorWentElsewhere = "preemptor-went-elsewhere" [Victims]
        "A preemptor started on the node of another victim, as this one still completes or a second preemptor freed that node."

        VictimInAHigherPlan = "victim-in-a-higher-plan" [Victims]
            "The room beside the victim may be kept for a waiting job that goes before the preemptor."
        PreemptorIsBound = "preemptor-is-bound" [Victims]
        "The preemptor insists on CPUs near its GPUs, and the room beside the victim may be on other sockets."

        VictimsByHeuristic = "victims-by-heuristic" [Victims] quirk
        "Three or more victims shared nodes, and the target searches only briefly for the fewest."

        SuspendsByTurns = "suspends-by-turns" [Preemption, Victims] quirk
        "Under suspension by QOS, jobs that share CPUs take turns, and a higher tier suspends a lower."

        FirstJobIsParticular = "first-job-is-particular" [Order]
        "The first job names nodes, asks for few switches, has a deadline or lacks licenses, so it may be unable to start where a \
         lower one can."

        FirstJobLacksNodes = "first-job-lacks-nodes" [Order]
        "Without backfill, the first job waits for nodes that are reserved or out of service."

        PriorityAfterCommand = "priority-after-command" [Priority]
        "One of the jobs was requeued, or a command has named it."

        StaleAge = "stale-age" [Priority]
        "The age of a job, and its account's usage, may be ten minutes stale."

        DeclaredPriorityPeriod = "declared-priority-period" [Priority]
        "The target declares that it works out priorities more seldom still."

        DeclaredOwnPriorities = "declared-own-priorities" [Priority]
        "The target declares that its priorities follow another rule than the cluster's."
    }
}
