//! Every invariant's id and rule. Its scope and its excuses are in the file of its area, under `excuse/`.

use schedcheck_models::{Blame, Feature};

#[derive(Debug, PartialEq, Eq)]
pub struct Invariant {
    pub id: &'static str,
    pub holds: &'static str,
    /// Without these it is unsupported.
    pub needs: &'static [Feature],
    pub(crate) key: Id,
}

macro_rules! invariants {
    ($($variant:ident = $id:literal [$($need:ident),*] $holds:literal)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Id {
            $($variant),+
        }

        pub const INVARIANTS: &[Invariant] =
            &[$(Invariant { id: $id, holds: $holds, needs: &[$(Feature::$need),*], key: Id::$variant }),+];
    };
}

impl Invariant {
    /// Whose fault it is if the invariant with this id is violated.
    pub fn blame(id: &str) -> Blame {
        if id.starts_with("tool.") { Blame::Tool } else { Blame::Scheduler }
    }

    /// It applies only to a target with a vendor's buffer tool.
    pub fn is_of_tool(&self) -> bool {
        Invariant::blame(self.id) == Blame::Tool
    }

    /// By the id that a report or a user gives.
    pub fn named(id: &str) -> Option<&'static Invariant> {
        INVARIANTS.iter().find(|invariant| invariant.id == id)
    }
}

impl Id {
    pub fn named(id: &str) -> Option<Id> {
        Invariant::named(id).map(|invariant| invariant.key)
    }

    pub fn invariant(self) -> &'static Invariant {
        &INVARIANTS[self as usize]
    }

    pub fn is_of_twin(self) -> bool {
        self.invariant().id.starts_with("twin.")
    }

    pub fn is_of_plan(self) -> bool {
        self.invariant().id.starts_with("plan.")
    }
}

invariants! {
    NoSlip = "plan.no-slip" [Backfill, Estimates]
    "A planned job's expected start never gets later, or vanishes, without a cause."

    Kept = "plan.kept" [Backfill]
    "The first waiting job starts once the jobs that were in its way have released their resources."

    Feasible = "plan.feasible" [Backfill, Estimates]
    "Planned nodes can be free by the expected start, and a job is due now only if it can start now."

    Progress = "plan.progress" []
    "The first waiting job starts when there are nodes for it, and an emptied cluster accepts what it did before."

    Order = "plan.order" []
    "No lower job starts in the place of the first waiting job."

    Priority = "plan.priority" []
    "Priorities follow the order of submission, or the weights."

    Earliest = "plan.earliest" [Backfill, Estimates]
    "A job that is promised a plan has an expected start, no later than the first gap that there is for it."

    Backfill = "plan.backfill" [Backfill]
    "A lower job starts when there are nodes for it that no higher job can use meanwhile."

    CutLimit = "plan.cut-limit" [TimeWindows]
    "A job's limit is cut only for something that is in its way, and no further than that needs."

    Victims = "plan.preemption" [Preemption]
    "Each victim is needed by a job that then starts, and the first waiting job preempts if that starts it."

    MatchesJobs = "counter.matches-jobs" [Counters]
    "Each CPU, memory, GRES, license, QOS and account counter equals the sum of what its jobs hold."

    NoUnderflow = "counter.no-underflow" [Counters]
    "No counter wraps, and the target reports no underflow."

    Capacity = "alloc.capacity" []
    "Jobs hold no more of a node, or of a license, than there is."

    AsRequested = "alloc.as-requested" []
    "A job gets what it asked for, and no more."

    UsableNodes = "alloc.usable-nodes" []
    "No job starts on a drained node, and none runs on a down one."

    Exclusive = "alloc.exclusive" []
    "An exclusive job shares its nodes with no running job."

    Transition = "job.transition" []
    "A job changes state only for a cause, and each accepted command has its effect."

    NotLost = "job.not-lost" []
    "Each accepted job is shown until it has ended, and no other job is."

    TimeLimit = "job.time-limit" []
    "A job may run for its limit, not counting suspensions, and no longer."

    Eligible = "job.eligible" []
    "No job starts while held, before its begin time or its dependencies, or too late for its deadline."

    Due = "job.due" []
    "A job ends at its deadline and with its reservation, and accrues age just while it is eligible."

    Record = "job.record" []
    "A job shows how often it was requeued, when it may start, and when its last run began and ended."

    Preemption = "job.preemption" [Preemption]
    "A job is preempted only for one that may preempt it, and a suspended victim resumes."

    NodeState = "node.state" []
    "A node is idle, mixed, allocated or completing as its jobs make it."

    Service = "node.service" [NodeState]
    "A node goes down, drains and returns as commanded, and otherwise only when an epilog or a last boot fails."

    Preserved = "state.preserved" [Restart]
    "A restart, reconfigure, crash or upgrade changes no request, allocation or setting."

    Answer = "command.answer" []
    "A command is refused only for a cause, and none is accepted that names what is not there or not its user's."

    Refusal = "state.refusal" []
    "A refused command changes nothing."

    ReadsBack = "state.reads-back" []
    "Requests, settings and accepted updates read back as they were written."

    NodeSet = "order.node-set" []
    "The names, indices and count of a set of nodes agree wherever it is shown."

    Width = "width.round-trip" []
    "Every size, count and time reads back as written, however large."

    UsageLimit = "limit.usage" [Accounts]
    "No submission or start takes a QOS, account or user past a limit."

    PartitionLimit = "limit.partition" [Partitions]
    "A job starts only in a partition that is up and allows it, and a drained partition accepts none."

    Throttle = "limit.array-throttle" [Arrays]
    "No task starts beyond its array's throttle."

    Owners = "reservation.owners" [Reservations]
    "Reserved nodes serve their owners alone, and a job in a reservation stays inside it."

    ReservedNodes = "reservation.nodes" [Reservations]
    "A reservation has the nodes, or as many, as were asked for."

    Lifetime = "reservation.lifetime" [Reservations]
    "A reservation lasts until its end, its deletion or its purge, and then goes or recurs."

    Records = "accounting.jobs" [Accounting]
    "Each run of a job has one record, which agrees with the controller, and no job runs away."

    Events = "accounting.events" [Accounting]
    "A node has an event exactly while it is down or drained."

    Closed = "accounting.closed" [Accounting]
    "A closed record or event never changes."

    Rollup = "accounting.rollup" [Accounting]
    "Each column of an hour, a day or a month equals what the history comes to."

    Possible = "accounting.possible" [Accounting]
    "No period has more time than is possible."

    Associations = "accounting.associations" [Accounting]
    "Each association is charged for its jobs and its share of idle reservations, and the charges sum to the cluster's."

    NodeQuery = "order.node-query" [Accounting]
    "A query by node returns exactly the jobs that ran there, whatever the declared order and however the list changed."

    HealthCheck = "job.health-check" [HealthCheck]
    "A health check holds what its job was given from the end of the run until the check ends, and no longer."

    BufferRounding = "buffer.rounding" [BurstBuffer]
    "The back end is asked for what a job asked: its size rounded up to granules, in its pool and for its user."

    BufferTruth = "buffer.matches-back-end" [BurstBuffer]
    "The scheduler shows the back end's buffers with their sizes, pools and owners, and its pools with their space."

    BufferSums = "buffer.pools-add-up" [BurstBuffer]
    "The used space of each pool and of each user is the sum of the buffers that the scheduler shows."

    BufferStages = "buffer.stage-order" [BurstBuffer]
    "A job's buffer is staged in, used by one run, staged out and torn down, in that order."

    BufferLeak = "buffer.no-leak" [BurstBuffer]
    "The buffer of a run that is over is torn down, and a teardown that failed is tried again."

    BufferPersistent = "buffer.persistent" [BurstBuffer]
    "A job starts only once its persistent buffer is made, there or destroyed, and only an owner's job destroys one."

    BufferProgress = "buffer.progress" [BurstBuffer]
    "The first waiting job is staged in when there are nodes for it and space for its buffer."

    BufferKept = "buffer.space-kept" [BurstBuffer]
    "No lower job takes buffer space that the first waiting job needs once the running jobs have given theirs back."

    ToolAnswers = "tool.answers" [BurstBuffer]
    "A vendor's tool answers each call in time, in a form that the scheduler reads, and fails none without a cause."

    ToolSizes = "tool.sizes" [BurstBuffer]
    "A vendor's tool grants at least what is ordered, and keeps each buffer's size and owner until its teardown."

    ToolCapacity = "tool.capacity" [BurstBuffer]
    "A vendor's tool has as much space free as its buffers leave, and grants that space."

    ToolTeardown = "tool.teardown" [BurstBuffer]
    "A vendor's tool leaves nothing after a teardown or a refused setup, and takes a teardown again."

    BlockGeometry = "block.geometry" [BlueGene]
    "Each Blue Gene block is a box of midplanes, or a legal part of one."

    BlockExclusive = "block.exclusive" [BlueGene]
    "No two blocks that are booted or in use share a compute or I/O node, and only sub-block jobs share a block."

    BlockWiring = "block.wiring" [BlueGene]
    "No two blocks that are booted or in use share a cable, and none passes through where that is denied."

    SubBlock = "block.sub-block" [BlueGene]
    "Each sub-block job has a box of its own within a block of at most one midplane."

    BlockAsRequested = "block.as-requested" [BlueGene]
    "A job is planned and runs on a block of the size, geometry and connection that it asked for."

    BlockLayout = "block.layout" [BlueGene]
    "A static or overlap layout has just its listed blocks and the whole machine; dynamic blocks do not overlap."

    BlockState = "block.state" [BlueGene]
    "A job is configuring just until its block is ready, boots take their time, and errors follow the commands."

    TwinRestart = "twin.restart" [Restart]
    "A cluster that restarts shows what one that only waits does."

    TwinReconfigure = "twin.reconfigure" [Reconfigure]
    "A cluster that reconfigures shows what one that only waits does."

    TwinFailover = "twin.failover" [Failover]
    "A cluster whose backup takes over shows what one that only waits does."

    TwinRefusal = "twin.refusal" []
    "A cluster that has refused commands shows what one that never got them does."

    TwinUpdate = "twin.update" [Hold, UpdateLimit]
    "A job that is updated to a value shows what one that was submitted with it does."

    TwinPasserBy = "twin.passer-by" [Hold, Cancel]
    "A job that is held and then cancelled leaves no trace on anything else."

    TwinNames = "twin.names" []
    "Nothing depends on the names of the nodes, but for their order, or on the day."

    TwinEmptied = "twin.emptied" [Cancel]
    "A cluster that has been healed and drained goes on as a fresh one does."

    TwinRace = "twin.race" [Race]
    "Commands that are given at the same instant end as some order of them does."

    Alive = "target.alive" []
    "The scheduler neither crashes nor hangs."
}
