//! Faults that can be planted in the reference, to show that the invariants catch them.

#[macro_use]
mod table;
#[macro_use]
mod resources;

use std::fmt;
use std::str::FromStr;

use schedcheck_models::{Focus, ParseError};

with_resource_faults! {
    Scheduling: {
    CompletingSlip = "completing-slip", "plan.",
        "Backfill leaves completing nodes out of its plan.";
    SuspendedUnderflow = "suspended-underflow", "counter.",
        "A reconfigure or restart rebuilds the counters without a suspended job's memory and GRES.";
    IdleShownMixed = "idle-shown-mixed", "node.state",
        "Without node sharing, an idle node shows as mixed while a job completes there.";
    BackfillIgnoresPlan = "backfill-ignores-plan", "plan.",
        "A lower job starts on nodes that are kept for the first job.";
    LicensesNotPlanned = "licenses-not-planned", "plan.no-slip",
        "A lower job takes licenses that the first job waits for.";
    WideJobNotPlanned = "wide-job-not-planned", "plan.earliest",
        "EASY backfill keeps no nodes for a job that needs several.";
    PlanIgnoresMemory = "plan-ignores-memory", "plan.feasible",
        "Backfill plans a job on nodes whose memory is still in use by then.";
    JobWaitsForEstimate = "job-waits-for-estimate", "plan.",
        "A planned job does not start when its nodes become free early.";
    ReleasedJobNotQueued = "released-job-not-queued", "plan.progress",
        "A released job never returns to the queue.";
    NewestJobFirst = "newest-job-first", "plan.",
        "The queue is served in the reverse order of submission.";
    PlanOnlyShown = "plan-only-shown", "plan.kept",
        "A job goes on showing its earliest start, while lower jobs start on its nodes.";
    PlansOverlap = "plans-overlap", "plan.feasible",
        "A job is planned without regard to the plans of higher jobs.";
    PlanAwaitsLastJob = "plan-awaits-last-job", "plan.earliest",
        "A job is planned for when all running jobs have ended, whichever nodes they have.";
    LimitedJobKeepsNodes = "limited-job-keeps-nodes", "plan.backfill",
        "Backfill keeps nodes for a job that a limit holds back.";
    CutLimitNotRaised = "cut-limit-not-raised", "plan.cut-limit",
        "The search for the longest limit that fits ends at the first that does.";
    WholeNodePreempted = "whole-node-preempted", "plan.preemption",
        "A job preempts all that it may on its nodes, however few it needs.";
    PreemptsPastLimit = "preempts-past-limit", "plan.preemption",
        "A job that a limit holds back preempts others.";
    WideJobNeverPreempts = "wide-job-never-preempts", "plan.preemption",
        "A job that needs several nodes waits for jobs that it may preempt.";
    GresLeak = "gres-leak", "counter.matches-jobs",
        "A job that loses a node never gives back its GRES.";
    LicenseReturnedTwice = "license-returned-twice", "counter.",
        "A reconfigure or restart rebuilds the license counters without completing jobs.";
    CpusReturnedTwice = "cpus-returned-twice", "counter.no-underflow",
        "A suspended job gives back its CPUs again when it resumes or ends.";
    MemoryOvercommitted = "memory-overcommitted", "alloc.capacity",
        "A job starts on a node whose memory is in use.";
    ExcludeIgnored = "exclude-ignored", "alloc.as-requested",
        "A job starts on a node that it excluded.";
    DrainedNodeUsed = "drained-node-used", "alloc.usable-nodes",
        "Node selection overlooks the drain flag.";
    ExclusiveJobShares = "exclusive-job-shares", "alloc.exclusive",
        "An exclusive job starts beside other jobs, with the CPUs that they leave.";
    EarlyReleaseIgnored = "early-release-ignored", "job.transition",
        "A job that is released before its begin time stays held.";
    CancelledJobReturns = "cancelled-job-returns", "job.transition",
        "Cancelling a suspended job requeues it.";
    RestartLosesJob = "restart-loses-job", "job.not-lost",
        "A restart loses a job that was requeued.";
    LimitUpdateKeepsEnd = "limit-update-keeps-end", "job.time-limit",
        "A running job's new time limit does not move its end.";
    SuspensionUsesLimit = "suspension-uses-limit", "job.time-limit",
        "The time that a job was suspended counts against its limit.";
    RequeueIgnoresHold = "requeue-ignores-hold", "job.eligible",
        "A held job starts if it was once requeued.";
    FailedEpilogIgnored = "failed-epilog-ignored", "node.service",
        "A node stays in service after its epilog has failed.";
    RestartForgetsDrain = "restart-forgets-drain", "state.preserved",
        "A restart returns drained nodes to service.";
    RestartReleasesHolds = "restart-releases-holds", "state.preserved",
        "A restart releases held jobs.";
    IndicesOfSortedNames = "indices-of-sorted-names", "order.node-set",
        "Node sets give indices in sorted order, and nodes in declared order.";
    MemorySavedIn32Bits = "memory-saved-in-32-bits", "width.round-trip",
        "A job's memory passes through 32 bits when the state is saved.";
    RequeueCrashes = "requeue-crashes", "target.alive",
        "Requeueing a completing job kills the controller.";
    NodeInOnePartition = "node-in-one-partition", "state.reads-back",
        "A node that is in several partitions joins only the first.";
    ExclusivePartitionShares = "exclusive-partition-shares", "alloc.",
        "Jobs of an exclusive partition share nodes.";
    TierIgnored = "tier-ignored", "plan.",
        "The queue is ordered without regard to partition tiers.";
    MaxTimeIgnored = "max-time-ignored", "limit.partition",
        "A job starts with a limit over its partition's maximum time.";
    DownPartitionStartsJobs = "down-partition-starts-jobs", "limit.partition",
        "A partition that is down starts jobs.";
    FirstPartitionShown = "first-partition-shown", "alloc.as-requested",
        "A job that names several partitions is filed under the first, wherever it runs.";
    RefusedUpdateDropsNodes = "refused-update-drops-nodes", "state.refusal",
        "A partition loses its nodes when a new list of them is refused.";
    RemovedPartitionKeepsJobs = "removed-partition-keeps-jobs", "job.",
        "Jobs live on after their partition is removed.";
    JobLimitOffByOne = "job-limit-off-by-one", "limit.usage",
        "One job more than the limit may run.";
    ArrayCountsAsOneJob = "array-counts-as-one-job", "limit.usage",
        "The submit limit counts an array as one job.";
    AccrueLimitIgnored = "accrue-limit-ignored", "limit.usage",
        "Every eligible job accrues age, whatever the limit.";
    CpuLimitCountsOneNode = "cpu-limit-counts-one-node", "limit.usage",
        "The CPU limit is checked against one node's CPUs.";
    RunMinutesOmitNewJob = "run-minutes-omit-new-job", "limit.usage",
        "The run-minute limit is checked without the job that starts.";
    UsageFactorIgnored = "usage-factor-ignored", "counter.matches-jobs",
        "Run minutes are counted without the usage factor.";
    PartitionQosIgnored = "partition-qos-ignored", "limit.usage",
        "The limits of a partition's QOS are not enforced.";
    QosPriorityIgnored = "qos-priority-ignored", "plan.priority",
        "Multifactor priority leaves out the QOS.";
    AgeCountsDown = "age-counts-down", "plan.priority",
        "A job's priority falls as it waits.";
    FairShareIgnoresUsage = "fair-share-ignores-usage", "plan.priority",
        "Fair share is the same whatever an account has used.";
    ThrottleForgotten = "throttle-forgotten", "limit.array-throttle",
        "A reconfigure or restart forgets how many tasks of an array run.";
    AfterokAcceptsFailure = "afterok-accepts-failure", "job.eligible",
        "An afterok dependency is met by any end.";
    BeginIgnored = "begin-ignored", "job.eligible",
        "A job starts before its begin time.";
    DeadlineIgnored = "deadline-ignored", "job.due",
        "A job starts although it cannot end by its deadline.";
    MinimumTimeUndercut = "minimum-time-undercut", "state.reads-back",
        "Backfill cuts a job's limit below its minimum time.";
    MemoryUpdateIgnored = "memory-update-ignored", "state.reads-back",
        "An update of a waiting job's memory is accepted and not made.";
    RequeuedJobUncounted = "requeued-job-uncounted", "counter.",
        "A job that had ended is not counted as submitted when it is requeued.";
    JobRunsIntoReservation = "job-runs-into-reservation", "reservation.owners",
        "A job starts on nodes that are reserved from before its limit ends.";
    ReservationAdmitsAnyone = "reservation-admits-anyone", "command.answer",
        "Any user's job may run in a reservation.";
    ReservationOneShort = "reservation-one-short", "reservation.nodes",
        "A reservation by count gets one node too few.";
    RecurringReservationEnds = "recurring-reservation-ends", "reservation.lifetime",
        "A recurring reservation ends after its first occurrence.";
    MaintAdmitsJobs = "maint-admits-jobs", "reservation.owners",
        "A maintenance reservation keeps no job off its nodes.";
    ReservationOverJobs = "reservation-over-jobs", "reservation.nodes",
        "A reservation covers running jobs without the ignore-jobs flag.";
    ReservationsOverlap = "reservations-overlap", "reservation.nodes",
        "Reservations share nodes without the overlap flag.";
    DownNodeNotReplaced = "down-node-not-replaced", "reservation.nodes",
        "A replace-down reservation keeps a node that is down.";
    UnusedReservationStays = "unused-reservation-stays", "reservation.lifetime",
        "A purge-comp reservation lasts although no job uses it.";
    ReservationUpdateKeepsEnd = "reservation-update-keeps-end", "state.reads-back",
        "A reservation's new duration is accepted and not set.";
    DeletedReservationStays = "deleted-reservation-stays", "reservation.lifetime",
        "Deleting a reservation that has begun is accepted and not done.";
    EqualTierPreempts = "equal-tier-preempts", "job.preemption",
        "A job preempts jobs of its own tier.";
    AnyQosPreempts = "any-qos-preempts", "job.preemption",
        "A job preempts jobs of a QOS that its own does not list.";
    VictimNotRequeued = "victim-not-requeued", "job.transition",
        "Preemption by requeue ends its victim.";
    VictimNotCancelled = "victim-not-cancelled", "job.transition",
        "Preemption by cancel requeues its victim.";
    VictimNeverResumes = "victim-never-resumes", "job.preemption",
        "A job that preemption has suspended stays so when its CPUs are free.";
    AddedNodesInNoPartition = "added-nodes-in-no-partition", "state.",
        "Added nodes join no partition.";
    RemovedNodeKeepsJobs = "removed-node-keeps-jobs", "order.node-set",
        "Jobs go on running on nodes that were removed.";
    CrashLosesReservations = "crash-loses-reservations", "state.preserved",
        "A crash loses every reservation, however old.";
    BusyLicensesRefuse = "busy-licenses-refuse", "command.answer",
        "A job is refused when its licenses are in use.";
    ForeignAccountAccepted = "foreign-account-accepted", "command.answer",
        "A job is accepted in an account that its user does not have.";
    DependentJobOutlivesDeadline = "dependent-job-outlives-deadline", "job.due",
        "A job's deadline is not looked at while it waits for another job.";
    JobOutlivesReservation = "job-outlives-reservation", "job.due",
        "A job runs on when its reservation ends.";
    EarlyJobAccrues = "early-job-accrues", "job.due",
        "A job accrues age before its begin time.";
    OrphanNotHeld = "orphan-not-held", "job.due",
        "A waiting job loses its reservation and is not held.";
    AnyExclusivePartitionCounts = "any-exclusive-partition-counts", "alloc.as-requested",
        "A job gets whole nodes if any of its partitions is exclusive.";
    FirstLimitOnly = "first-limit-only", "limit.usage",
        "A group's limit lifts those for a user and an account.";
    RequeuePausesAnHour = "requeue-pauses-an-hour", "job.record",
        "A job that is requeued by hand must wait for an hour.";
    }

    Accounting: {
    SortedNodeIndex = "sorted-node-index", "order.node-query",
        "Job records hold node indices in the declared order, and a query reads them in sorted order.";
    NewestNodeList = "newest-node-list", "order.node-query",
        "A query by node reads old records against the newest node list.";
    EventLeftOpen = "event-left-open", "accounting.events",
        "A node's down event is not closed when the node returns to service.";
    DrainingCountsAsDown = "draining-counts-as-down", "accounting.events",
        "A draining node's event opens while jobs still run there.";
    QueueLostInCrash = "queue-lost-in-crash", "accounting.",
        "A crash loses the messages that wait for a stopped database.";
    RunawayJob = "runaway-job", "accounting.jobs",
        "The record of a job that ends while suspended stays open.";
    ZeroStartTime = "zero-start-time", "accounting.jobs",
        "A job that starts while the database is stopped is recorded without its start time.";
    RequeueRewritesRecord = "requeue-rewrites-record", "accounting.closed",
        "Requeuing a job that has ended changes the state in its closed record.";
    GapCountsAsDown = "gap-counts-as-down", "accounting.",
        "The time between a node's outage and its reservation counts as down.";
    SuspensionIsCharged = "suspension-is-charged", "accounting.",
        "A suspended job's CPUs count as allocated.";
    DayLosesFirstHour = "day-loses-first-hour", "accounting.rollup",
        "The rollup of a day leaves out its first hour.";
    IdleIncludesDown = "idle-includes-down", "accounting.possible",
        "Down time counts as idle too, so that an hour has more time than is possible.";
    JobFillsReservation = "job-fills-reservation", "accounting.associations",
        "A job is taken to use its whole reservation, so the idle rest is charged to nobody.";
    UsageIn32Bits = "usage-in-32-bits", "width.round-trip",
        "An association's usage passes through 32 bits.";
    }

    Cray: {
    HealthCheckSlip = "health-check-slip", "plan.",
        "The plan never frees the resources of a job in its health check.";
    CleaningUnderflow = "cleaning-underflow", "counter.",
        "A reconfigure or restart rebuilds the counters without a job in its health check.";
    RestartEndsHealthChecks = "restart-ends-health-checks", "job.health-check",
        "A restart frees what health checks hold, and does not run them again.";
    FailedHealthCheckIgnored = "failed-health-check-ignored", "node.service",
        "A node stays in service after it has failed its health check.";
    BufferSize32Bit = "buffer-size-32-bit", "width.",
        "Buffer sizes that a restart reads back from the back end pass through 32 bits.";
    BufferRoundsDown = "buffer-rounds-down", "buffer.rounding",
        "A buffer's size is rounded down to granules.";
    RestartForgetsPool = "restart-forgets-pool", "buffer.matches-back-end",
        "A restart counts every buffer in the first pool.";
    OutsideBufferUnnoticed = "outside-buffer-unnoticed", "buffer.matches-back-end",
        "A buffer that is made without the scheduler is not seen until a restart.";
    GranularityReadOnce = "granularity-read-once", "buffer.matches-back-end",
        "A change of a pool's granularity is never seen.";
    UserKeepsDestroyedSpace = "user-keeps-destroyed-space", "buffer.pools-add-up",
        "A persistent buffer is never taken off its owner's use.";
    JobStartsDuringStageIn = "job-starts-during-stage-in", "buffer.stage-order",
        "A job starts as soon as its buffer is made.";
    RequeueSkipsStageOut = "requeue-skips-stage-out", "buffer.stage-order",
        "The buffer of a requeued job is torn down with the data still in it.";
    CancelLeaksBuffer = "cancel-leaks-buffer", "buffer.no-leak",
        "A job that is cancelled between its stage-in and its start keeps its buffer.";
    FailedTeardownForgotten = "failed-teardown-forgotten", "buffer.no-leak",
        "A teardown that failed is not tried again.";
    AnyoneDestroysBuffer = "anyone-destroys-buffer", "buffer.persistent",
        "A job destroys another user's persistent buffer.";
    ExactBufferWaits = "exact-buffer-waits", "buffer.progress",
        "A job waits although the free space is exactly what it needs.";
    SpaceNotKept = "space-not-kept", "buffer.space-kept",
        "Lower jobs take the buffer space for which the first job waits.";
    }

    Upgrade: {
    UpgradeDropsLicenses = "upgrade-drops-licenses", "state.",
        "The new release reads saved jobs without their licenses.";
    UpgradeDropsQueue = "upgrade-drops-queue", "accounting.",
        "The new release cannot read the messages that the old one kept for the database.";
    }

    Twins: {
    RestartLosesLabels = "restart-loses-labels", "twin.restart",
        "A restart loses the comments of jobs.";
    ReconfigureLosesLabels = "reconfigure-loses-labels", "twin.reconfigure",
        "A reconfigure loses what was noted on nodes.";
    BackupLosesLabels = "backup-loses-labels", "twin.failover",
        "The backup takes over without any comment or note.";
    RefusedUpdateSetsLabel = "refused-update-sets-label", "twin.refusal",
        "An update that is refused sets its comment.";
    UpdateCutsLabel = "update-cuts-label", "twin.update",
        "An update cuts a comment short, and a submission does not.";
    CancelledJobLeavesLabel = "cancelled-job-leaves-label", "twin.",
        "The next job gets the comment of one that was cancelled.";
    FinishedJobLeavesLabel = "finished-job-leaves-label", "twin.emptied",
        "The next job gets the comment of one that ran to its end.";
    LabelTimeWrapsDaily = "label-time-wraps-daily", "twin.names",
        "The time at which a comment was written is kept without its day.";
    ShutdownLosesCommand = "shutdown-loses-command", "twin.race",
        "A command that meets a shutdown is accepted and not done.";
    }

    Bluegene: {
    BusyMidplaneLooksFree = "busy-midplane-looks-free", "plan.",
        "A Blue Gene midplane counts as free when only its first small block is idle.";
    BuddiesMisaligned = "buddies-misaligned", "block.geometry",
        "The blocks that a split leaves over are laid out largest first.";
    SplitKeepsParent = "split-keeps-parent", "block.layout",
        "A block that is split stays beside its parts.";
    IdleBlockStaysBooted = "idle-block-stays-booted", "block.exclusive",
        "A block boots before the idle blocks in its way are free.";
    TorusTakesNoRing = "torus-takes-no-ring", "block.wiring",
        "A torus is booked with only the cables that a mesh would take.";
    PassThroughNotDenied = "pass-through-not-denied", "block.wiring",
        "A dynamic block passes through midplanes where that is denied.";
    SubBlocksOverlap = "sub-blocks-overlap", "block.sub-block",
        "Two sub-block jobs are compared by their first compute nodes alone.";
    MeshServesTorus = "mesh-serves-torus", "block.as-requested",
        "An idle block is reused whatever its connection.";
    JobRunsBeforeBoot = "job-runs-before-boot", "block.state",
        "A job's script starts while its block boots.";
    BlockInErrorUsed = "block-in-error-used", "block.state",
        "A job starts on a block that is in error.";
    RestartForgetsBlockError = "restart-forgets-block-error", "state.preserved",
        "A reconfigure or restart clears the errors of blocks.";
    }
}

/// The fault, if any, that a scheduler has.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Planted(pub Option<Fault>);

impl Planted {
    pub fn is(self, fault: Fault) -> bool {
        self.0 == Some(fault)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Fault {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let wanted = text.trim().to_ascii_lowercase().replace('_', "-");
        Fault::ALL.iter().copied().find(|fault| fault.name() == wanted).ok_or_else(|| {
            ParseError(format!(
                "`{}` is not a fault: `schedcheck list faults` names them",
                text.escape_debug()
            ))
        })
    }
}
