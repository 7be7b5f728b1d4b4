//! Every invariant's id, what it says, and what it leaves out. `docs/invariants.md` is made from this.

use schedcheck_models::Feature;

#[derive(Debug)]
pub struct Invariant {
    pub id: &'static str,
    pub holds: &'static str,
    /// When it applies, and each exemption with its cause.
    pub details: &'static str,
    /// Without these it is unsupported.
    pub needs: &'static [Feature],
}

macro_rules! invariants {
    ($($variant:ident = $id:literal [$($need:ident),*] $holds:literal $details:literal)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Id {
            $($variant),+
        }

        pub const INVARIANTS: &[Invariant] =
            &[$(Invariant { id: $id, holds: $holds, details: $details, needs: &[$(Feature::$need),*] }),+];
    };
}

invariants! {
    NoSlip = "plan.no-slip" [Backfill, Estimates]
    "A planned job's expected start never gets later, or vanishes, without a cause."
    "It applies to the first waiting job among those that compete for its nodes, cables or licenses, and to the next eleven \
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

    Kept = "plan.kept" [Backfill]
    "The first waiting job starts once the jobs that were in its way have released their resources."
    "It needs no estimate: the judge works out for itself when enough nodes will be free, and has the same causes \
     as plan.no-slip. The job may be three resolutions late, counted from then or from when a job last lingered in \
     its epilog or past its limit. It does not apply while a reservation has any of the job's nodes, as the scheduler \
     may then keep other nodes for it than the judge would, nor while any job is completing."

    Feasible = "plan.feasible" [Backfill, Estimates]
    "Planned nodes can be free by the expected start, and a job is due now only if it can start now."
    "Planned nodes are enough, are in service, and have room once the jobs whose limit or reservation ends by then, \
     those that the job may preempt, and those that an administrator resumed onto CPUs that may have been taken, are \
     gone. The first job may be due without starting only while some job is completing or overdue. It does not apply \
     to a later start for which no nodes are shown, or to nodes that several tasks of an array show with one start, \
     as those may share a record. \
     A planned Blue Gene block needs no name, but is legal and has its nodes by then; its cables and \
     boxes are reported under block.*."

    Progress = "plan.progress" []
    "The first waiting job starts when there are nodes for it, and an emptied cluster accepts what it did before."
    "It fires only with a witness: nodes in service that satisfy the whole request, with no epilog, suspended job, \
     limit, reservation or possibly higher job in the way, for more than two resolutions. Without backfill, a job of \
     several partitions needs a witness in each, as it holds itself up. Generated cases end by \
     healing every fault, draining the queue and submitting earlier requests again. On a Blue Gene the witness, here \
     and in plan.kept, is a free block: a listed one, an aligned small one, a box that neither wraps nor skips, or \
     whole node cards for a sub-block job, as schedulers differ in which others they try."

    Order = "plan.order" []
    "No lower job starts in the place of the first waiting job."
    "A job of the same partition that asks for at least as much of everything must not pass the first job. \
     Without backfill no job of its partition may, unless the first job waits for licenses, for named nodes or for \
     nodes that are reserved or out of service, or the buffer that it uses went in that moment."

    Priority = "plan.priority" []
    "Priorities follow the order of submission, or the weights."
    "Two waiting jobs are compared only where the weights leave no doubt: fair share may be anything in its range, \
     and age may be ten minutes stale. Jobs that were requeued, or that any command has named, are left out."

    MatchesJobs = "counter.matches-jobs" [Counters]
    "Each CPU, memory, GRES, license, QOS and account counter equals the sum of what its jobs hold."
    "This sees an underflow that was clamped to zero. The target declares what suspended and completing jobs hold. A \
     health check holds what the job shows for it. A job that stages out may or may not accrue age. A completing job \
     may or may not count as submitted or accruing, as it may be on its way back to the queue, and a partition's QOS \
     need not count accruing jobs. Run minutes lie between zero and the whole limits of the jobs, as a scheduler \
     counts them down when it likes. Where an administrator resumed a job beside another, the two may share CPUs: for \
     the rest of that run, a node that it shares may count as few as one. The CPUs of a job that preemption has \
     suspended may stay counted. A QOS or account that is not shown counts zero of each measure that any other has shown."

    NoUnderflow = "counter.no-underflow" [Counters]
    "No counter wraps, and the target reports no underflow."
    "It applies each time that a job gives its resources back."

    Capacity = "alloc.capacity" []
    "Jobs hold no more of a node, or of a license, than there is."
    "Specialized cores are not there for jobs. CPUs are not judged where an administrator resumed a job beside another. \
     Licenses are judged when a job starts, as an administrator may give a running job more than there are."

    AsRequested = "alloc.as-requested" []
    "A job gets what it asked for."
    "That is the number of nodes, the required and none of the excluded ones, nodes of its partition, and at least \
     its CPUs, memory and GRES on each. An exclusive job gets every CPU."

    UsableNodes = "alloc.usable-nodes" []
    "No job starts on a drained node, and none runs on a down one."
    "A start in the very moment in which the node is drained or resumed is not judged, as it may have come first."

    Exclusive = "alloc.exclusive" []
    "An exclusive job shares its nodes with no running job."
    "A job is exclusive by its request, its partition or the way that nodes are selected. An administrator may \
     resume a job beside it."

    Transition = "job.transition" []
    "A job changes state only for a cause, and each accepted command has its effect."
    "The causes are commands, the time limit, the deadline, preemption, and the loss of a node, block, partition or \
     reservation. The state in which a job ends, and its exit code, match the cause. A job is completing on a node \
     for as long as its epilog is held there, and no longer. A job may be held within a resolution of when the back \
     end refuses its buffer \
     or fails its stage-in, when another user has had the persistent buffer that it creates or destroys, or when the \
     one that it uses has been destroyed. A \
     scheduler may hold a job that no nodes of one of its partitions could run, or that names a reservation, and may lift such a hold again."

    NotLost = "job.not-lost" []
    "Each accepted job is shown until it has ended, and no other job is."
    "A job may vanish in the moment in which it is finished or cancelled, as a scheduler need not show ended jobs. \
     A crash may lose what happened in the time that the target declares."

    TimeLimit = "job.time-limit" []
    "A job may run for its limit, not counting suspensions, and no longer."
    "A job that is seen past its limit is ended within the resolution. Any end a year or more away counts as none. \
     A job in a reservation may be shown to end as early as that does. \
     Where preemption suspends or resumes a job during a jump of the clock, its end may be off by that jump."

    Eligible = "job.eligible" []
    "No job starts while held, before its begin time or its dependencies, or too late for its deadline."
    "A dependency that was met once stays met, even if the other job is requeued."

    Preemption = "job.preemption" [Preemption]
    "A job is preempted only for one that may preempt it, and a suspended victim resumes."
    "Which victims are picked is the scheduler's choice. No preemptor is sought in a moment that updates a partition, \
     as the tiers may have changed since. A victim resumes within two resolutions of having its nodes to itself."

    NodeState = "node.state" []
    "A node is idle, mixed, allocated or completing as its jobs make it."
    "Suspended jobs, health checks and specialized cores leave a node idle, though a job that preemption has \
     suspended may count as running, and so may one whose CPUs a health check holds. A node may be mixed \
     while a suspended job holds its memory or GRES."

    Service = "node.service" [NodeState]
    "A node goes down, drains and returns as commanded, and otherwise only when an epilog or a last boot fails."
    "Whether a down node is drained as well is not judged. A scheduler may hear late of the end of a held epilog, so \
     a failure need not drain a node while the job is still there. Once any epilog of a job has been ended, a node \
     may drain in a later moment if the job is completing there, or leaves it without another `end_epilog`."

    Preserved = "state.preserved" [Restart]
    "A restart, reconfigure, crash or upgrade changes no request, allocation or setting."
    "Estimates and priorities may change. What happened within the time that the target declares before a crash may be \
     undone; nothing is then concluded from the history of those jobs, nodes and reservations, though their counters \
     must still add up. Once a crash has really undone part of a job's history that holds for all jobs and nodes, as \
     the nodes remember what the controller forgot."

    Refusal = "state.refusal" []
    "A refused command changes nothing."
    "It applies to what a refused command names, and to all that a moment changes if all its commands were refused."

    ReadsBack = "state.reads-back" []
    "Requests, settings and accepted updates read back as they were written."
    "Time limits and memory may be rounded up to the declared units. A job with a minimum time may have its limit cut \
     to that. A job may lose a node, partition or reservation that is no longer there, a drained partition, and a \
     reservation that is no longer its user's. A job with a deadline and no limit may be given one. After any update \
     a job may be exclusive, as it may have been in an exclusive partition, and its minimum time is not read, as a \
     new limit may change that. A job \
     with a burst buffer may be made exclusive, and have its begin time put off by up to the declared lag while \
     its buffer is staged in again."

    NodeSet = "order.node-set" []
    "The names, indices and count of a set of nodes agree wherever it is shown."
    "It applies to the nodes and shares of jobs, and to the nodes of partitions and reservations."

    Width = "width.round-trip" []
    "Every size, count and time reads back as written, however large."
    "It applies to counts and seconds from 2^15 and to sizes from 2^31 bytes. A refusal is fine. A difference that \
     is neither a wrap at 16 or 32 bits nor a float's rounding is reported under state.* unless the number is 2^31 or more. \
     It also applies to usage from 2^31 CPU-seconds, where a figure that is off by a multiple of 2^32, or is negative, \
     has wrapped."

    UsageLimit = "limit.usage" [Accounts]
    "No submission or start takes a QOS, account or user past a limit."
    "Only the limits that nothing overrides are judged: those of the partition's QOS, else the job's QOS, else the \
     account. Usage may stand above a limit that was lowered, and an administrator's update of a job overrides limits."

    PartitionLimit = "limit.partition" [Partitions]
    "A job starts only in a partition that is up and allows its time, and a drained partition accepts none."
    "An administrator's update of a job overrides the maximum time."

    Throttle = "limit.array-throttle" [Arrays]
    "No task starts beyond its array's throttle."
    "Suspended tasks are not counted."

    Owners = "reservation.owners" [Reservations]
    "Reserved nodes serve their owners alone, and a job in a reservation stays inside it."
    "A job outside it may use its nodes if the job's limit ends before it starts. Of a recurring reservation, the \
     current or next occurrence is judged."

    ReservedNodes = "reservation.nodes" [Reservations]
    "A reservation has the nodes, or as many, as were asked for."
    "It takes no node from another reservation unless one has maint or overlap, and none from a running job unless \
     it has ignore-jobs. One that was made by count may exchange nodes; with replace-down it must, when a node is down \
     or drained and another is free."

    Lifetime = "reservation.lifetime" [Reservations]
    "A reservation lasts until its end, its deletion or its purge, and then goes or recurs."
    "It may outlast its end while jobs still name it. A purge may take twice the idle time, as a scheduler may \
     count that from when it first looks. One that is made or updated must be shown, unless it is over or may be \
     purged already, or another action names it in that moment. Any reservation may go in a moment that removes a \
     node or a partition, as the judge does not know which of those a scheduler ties it to."

    Records = "accounting.jobs" [Accounting]
    "Each run of a job has one record, which agrees with the controller, and no job runs away."
    "The start, end, nodes, CPUs, account and user are compared, and the state of the last run. A record stays open \
     only while its job waits or its run goes on. A run of no length needs no record. A job that is ended while \
     suspended may be recorded as ending when it last ran. Once a crash has undone a job's start or end, as the target \
     may declare, its records need only close when it has ended."

    Events = "accounting.events" [Accounting]
    "A node has an event exactly while it is down or drained."
    "A draining node has none until its last job has left. From the time that a job is suspended there until the \
     node is empty or back in service, it may have one or not, as schedulers differ on whether it has drained. One \
     outage may be several events that touch. A crash is no excuse: the events must follow what the controller shows."

    Closed = "accounting.closed" [Accounting]
    "A closed record or event never changes."
    "Each audit reads the last day again. A crash that undoes a job's end may reopen its record."

    Rollup = "accounting.rollup" [Accounting]
    "Each column of an hour, a day or a month equals that of a ledger which is kept from the history."
    "The ledger knows each change to within the step that showed it, so each column has two bounds. Planned and \
     overcommitted are judged as their sum, the demand. Where reservations overlap, a node may count once or once for \
     each, as Slurm counts it on purpose. A node that is out of service under a reservation with both maint and \
     ignore-jobs may be down, planned down or idle, and so may one that is out of service within the \
     resolution after maintenance ends, as a scheduler may take that long to notice. The time that a job runs outside its reservation may count or not. \
     A job that was held, updated or requeued, or has a begin time, dependency, array or reservation, may add any part \
     of its wait to the demand, as schedulers differ on when it is eligible. Jobs and reservations that a crash has \
     undone may count or not. A reservation that may have changed twice in one step may have had any nodes in between."

    Possible = "accounting.possible" [Accounting]
    "No period has more time than is possible."
    "The columns add up to the reported time, and the database does not say that it had to cut them. It may say so \
     where the ledger itself can come to more than there was, because overlapping reservations count twice, or a job \
     runs on a node that is reserved for others or drained."

    Associations = "accounting.associations" [Accounting]
    "Each association is charged for its jobs and its share of idle reservations, and the charges sum to the cluster's."
    "A reservation's idle time is shared equally among the associations of its users, and a share may be rounded \
     down. The sum may exceed the allocated time by what the cluster does not count as allocated: reservations with \
     maint or ignore-jobs, whose owners may be charged or not, time that was counted twice and cut, and the time that \
     a job runs outside its reservation."

    NodeQuery = "order.node-query" [Accounting]
    "A query by node returns exactly the jobs that ran there, whatever the declared order and however the list changed."
    "The answer is compared with the node lists of the same records, which accounting.jobs compares with the \
     controller. Each audit asks about up to six nodes, over the last day and over the time since the audit before. \
     A run that has no second inside that time may be returned or not."

    HealthCheck = "job.health-check" [HealthCheck]
    "A health check holds what its job was given from the end of the run until the check ends, and no longer."
    "That holds across a restart or reconfigure. The check may leave a node that goes down. A job that ends while \
     suspended need not hold CPUs, as it had given them up. A node that fails the check is judged as after `down`."

    BufferRounding = "buffer.rounding" [BurstBuffer]
    "The back end is asked for what a job asked: its size rounded up to granules, in its pool and for its user."
    "After a change of granularity a size may be rounded to the old granules, the new ones or both, as a scheduler may \
     round when it takes the job."

    BufferTruth = "buffer.matches-back-end" [BurstBuffer]
    "The scheduler shows the back end's buffers with their sizes, pools and owners, and its pools with their space."
    "A scheduler polls the back end, so a buffer may be missing, may linger or may keep the size that was ordered, \
     and a pool's granularity, total and free space may be stale, for the lag that the target declares. No lag \
     excuses a granularity that the pool never had. The lag of a lingering buffer starts again when another is \
     dropped, as a poll may drop only one. A job's buffer may keep the ordered size until it is staged in, when the \
     back end tells the real one. An empty buffer need not be shown, and one that names no pool counts in the first. \
     A size that lost its upper bits is reported as width.round-trip."

    BufferSums = "buffer.pools-add-up" [BurstBuffer]
    "The used space of each pool and of each user is the sum of the buffers that the scheduler shows."
    "There is no exemption."

    BufferStages = "buffer.stage-order" [BurstBuffer]
    "A job's buffer is staged in, used by one run, staged out and torn down, in that order."
    "A job runs only while its buffer is staged in, unless it asked for no space of its own and has no buffer. A stage \
     may be repeated, as after a restart. Teardown may cut a stage-out short if the job was cancelled, or was requeued \
     and has ended since, as that gives the data up."

    BufferLeak = "buffer.no-leak" [BurstBuffer]
    "The buffer of a run that is over is torn down, and a teardown that failed is tried again."
    "The back end must be at work on it within two resolutions. A buffer may wait for its job's epilog and health check. \
     One whose stage-out failed may be left to an administrator, as it holds the only copy of the data."

    BufferPersistent = "buffer.persistent" [BurstBuffer]
    "A job starts only once its persistent buffer is made, there or destroyed, and only an owner's job destroys one."
    "A buffer may have gone again since the job was submitted or staged in, as nothing stops its destruction. A job \
     need not destroy another user's buffer, or one that was made after its submission or less than the declared lag \
     before it."

    BufferProgress = "buffer.progress" [BurstBuffer]
    "The first waiting job is staged in when there are nodes for it and space for its buffer."
    "It needs the witness of plan.progress, and space on both sides for the declared lag and two resolutions. It does not \
     apply while a job that may be higher wants a buffer too, as space may be kept for that one, in a pool that is \
     smaller than its buffers, or to a job that \
     names another user's persistent buffer or a missing one."

    BufferKept = "buffer.space-kept" [BurstBuffer]
    "No lower job takes buffer space that the first waiting job needs once the running jobs have given theirs back."
    "It applies to a target that declares that it keeps space, with the causes of plan.no-slip. A surplus that the back \
     end grants and a change of granularity are excused, as no plan can foresee them."

    BlockGeometry = "block.geometry" [BlueGene]
    "Each Blue Gene block is a box of midplanes, or a legal part of one."
    "A small block has a power of two of compute nodes and at least one I/O node, and starts at a multiple of its \
     size. A box may wrap round the end of a ring, and skip midplanes."

    BlockExclusive = "block.exclusive" [BlueGene]
    "No two blocks that are booted or in use share a compute or I/O node, and only sub-block jobs share a block."
    "A block that has a job and is still free may overlap an idle booted one, as a job gets its block before those \
     in the way have been freed."

    BlockWiring = "block.wiring" [BlueGene]
    "No two blocks that are booted or in use share a cable, and none passes through where that is denied."
    "A mesh takes the cables from its first midplane to its last, and a torus longer than one takes its whole \
     ring. The X dimension of a P is not judged, as its split cables allow more than a ring does."

    SubBlock = "block.sub-block" [BlueGene]
    "Each sub-block job has a box of its own within a block of at most one midplane."
    "No side of the box is three long, and it does not wrap round."

    BlockAsRequested = "block.as-requested" [BlueGene]
    "A job is planned and runs on a block of the size, geometry and connection that it asked for."
    "The size is rounded up to a small block, a sub-block or whole midplanes. A geometry may be rotated unless the \
     job forbids it. Where a block is one midplane long it uses no cable, and its connection is not judged. \
     The request is the one that was submitted: a scheduler may show the rounded size in its place, and from the job's \
     first start the shape of its block."

    BlockLayout = "block.layout" [BlueGene]
    "A static or overlap layout has just its listed blocks and the whole machine; dynamic blocks do not overlap."
    "A dynamic block that is being freed may overlap those that replace it, as it is shown until it is gone. \
     A job that asks only for a size, a shape and a limit is not refused if the layout has a block for it on midplanes in \
     service, unless there are accounts, reservations, or a partition that is not up, unlimited and of every midplane."

    BlockState = "block.state" [BlueGene]
    "A job is configuring just until its block is ready, boots take their time, and errors follow the commands."
    "A job keeps its block, waits no longer than one freeing and one boot from its start or the last failed boot, and \
     never runs on a block in error. The last of the allowed boots drains the midplanes if it fails. A command need \
     not reach a dynamic block that is being freed, as that may be on its way out. A crash may undo commands on \
     blocks within the time that the target declares. When idle blocks are freed is the scheduler's choice."

    Alive = "target.alive" []
    "The scheduler neither crashes nor hangs."
    "It applies at every step. An adapter that fails or goes silent makes the run inconclusive instead."
}
