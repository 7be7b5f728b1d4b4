//! The scopes and excuses of `plan.*`.

excuses! {
    scopes {
        NoSlip: "It applies to the first waiting job among those that compete for its nodes, cables or licenses, and to the next eleven \
            if the target plans every job, unless they are behind a job of several partitions, which shows only one of its \
            plans, or one that a limit may hold back, whose plan comes and goes. For these, the end of any run is a \
            cause too, as higher jobs may then move up by less than their rounded starts show. Each estimate is compared with the earliest since the last cause, so small slips \
            cannot add up. The causes are: a job that may be higher started or changed its plan; a node or block was lost; a \
            partition, limit or reservation changed; the job was updated; a job on nodes was lengthened, suspended, resumed, \
            requeued or preempted, or ran past its limit by more than the resolution; a restart or reconfigure. A job with a \
            burst buffer is promised nothing until that is staged in, as the back end may take any time. A target that lags \
            behind the back end may have planned before the stage-in ended, so its promise begins a moment later, and a higher \
            job that gets its buffer is a cause. Freed resources and \
            lower jobs are never causes, and a node that is completing or in its health check excuses only a start of now \
            plus the resolution. No start is promised beyond the window or the declared depth, \
            while a limit may be in the way, or while a license \
            is short on a target that does not plan licenses. A job that is due may lose its slot to a reservation or to a \
            higher job, and so may one whose limit reaches into theirs on its planned nodes, as that start rests on rounding."
        Kept: "It needs no estimate: the judge works out for itself when enough nodes will be free, and has the same causes \
            as plan.no-slip. The job may be three resolutions late, counted from then or from when a job last lingered in \
            its epilog or past its limit. It does not apply while a reservation has any of the job's nodes, as the scheduler \
            may then keep other nodes for it than the judge would, nor while any job is completing."
        Feasible: "Planned nodes are enough, are in service, and have room once the jobs whose limit or reservation ends by then, \
            those that the job may preempt, and those that an administrator resumed onto CPUs that may have been taken, are \
            gone. The first job may be due without starting only while some job is completing or overdue. It does not apply \
            to a later start for which no nodes are shown, or to nodes that several tasks of an array show with one start, \
            as those may share a record. \
            A planned Blue Gene block needs no name, but is legal and has its nodes by then; its cables and \
            boxes are reported under block.*."
        Progress: "It fires only with a witness: nodes in service that satisfy the whole request, with no epilog, suspended job, \
            limit, reservation or possibly higher job in the way, for more than two resolutions. Without backfill, a job of \
            several partitions needs a witness in each, as it holds itself up. Generated cases end by \
            healing every fault, draining the queue and submitting earlier requests again. On a Blue Gene the witness, here \
            and in plan.kept, is a free block: a listed one, an aligned small one, a box that neither wraps nor skips, or \
            whole node cards for a sub-block job, as schedulers differ in which others they try."
        Order: "A job of the same partition that asks for at least as much of everything must not pass the first job. \
            Without backfill no job of its partition may, unless the first job waits for licenses, for named nodes or for \
            nodes that are reserved or out of service, or the buffer that it uses went in that moment."
        Priority: "Two waiting jobs are compared only where the weights leave no doubt: fair share may be anything in its range, \
            and age may be ten minutes stale. Jobs that were requeued, or that any command has named, are left out."
    }

    PlanExcuse {
    }
}
