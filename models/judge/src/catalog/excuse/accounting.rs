//! The scopes and excuses of `accounting.*`, `order.node-query`.

excuses! {
    scopes {
        Records: "The start, end, nodes, CPUs, account and user are compared, and the state of the last run. A record stays open \
            only while its job waits or its run goes on. A run of no length needs no record. A job that is ended while \
            suspended may be recorded as ending when it last ran. Once a crash has undone a job's start or end, as the target \
            may declare, its records need only close when it has ended."
        Events: "A draining node has none until its last job has left. From the time that a job is suspended there until the \
            node is empty or back in service, it may have one or not, as schedulers differ on whether it has drained. One \
            outage may be several events that touch. A crash is no excuse: the events must follow what the controller shows."
        Closed: "Each audit reads the last day again. A crash that undoes a job's end may reopen its record."
        Rollup: "The ledger knows each change to within the step that showed it, so each column has two bounds. Planned and \
            overcommitted are judged as their sum, the demand. Where reservations overlap, a node may count once or once for \
            each, as Slurm counts it on purpose. A node that is out of service under a reservation with both maint and \
            ignore-jobs may be down, planned down or idle, and so may one that is out of service within the \
            resolution after maintenance ends, as a scheduler may take that long to notice. The time that a job runs outside its reservation may count or not. \
            A job that was held, updated or requeued, or has a begin time, dependency, array or reservation, may add any part \
            of its wait to the demand, as schedulers differ on when it is eligible. Jobs and reservations that a crash has \
            undone may count or not. A reservation that may have changed twice in one step may have had any nodes in between."
        Possible: "The columns add up to the reported time, and the database does not say that it had to cut them. It may say so \
            where the ledger itself can come to more than there was, because overlapping reservations count twice, or a job \
            runs on a node that is reserved for others or drained."
        Associations: "A reservation's idle time is shared equally among the associations of its users, and a share may be rounded \
            down. The sum may exceed the allocated time by what the cluster does not count as allocated: reservations with \
            maint or ignore-jobs, whose owners may be charged or not, time that was counted twice and cut, and the time that \
            a job runs outside its reservation."
        NodeQuery: "The answer is compared with the node lists of the same records, which accounting.jobs compares with the \
            controller. Each audit asks about up to six nodes, over the last day and over the time since the audit before. \
            A run that has no second inside that time may be returned or not."
    }

    AccountingExcuse {
    }
}
