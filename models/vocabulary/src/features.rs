//! Which features a scenario needs.
//!
//! Each type whose fields need different features is taken apart here without `..`, so a new field does not
//! compile until it has a feature or a `_`. The fields of any other type belong to that type's feature.

use super::{
    Action, Backfill, Cluster, Epilog, Feature, Features, JobUpdate, NodeGroup, Preemption, PriorityWeights,
    Request, Scenario, Select, those,
};

impl Cluster {
    /// The features that this needs, before it is completed.
    pub fn features(&self) -> Features {
        let Cluster {
            nodes,
            bluegene,
            select,
            backfill,
            licenses,
            partitions,
            priority,
            preempt,
            pools,
            health_check,
            backup,
            accounting,
            window: _,
            resolution: _,
            users: _,
            accounts: _,
            qos: _,
            min_job_age: _,
            slurm: _,
        } = self;
        let own = those([
            (Feature::Consumable, *select == Select::Consumable && bluegene.is_none()),
            (Feature::BlueGene, bluegene.is_some()),
            (Feature::Backfill, *backfill != Backfill::None),
            (Feature::Licenses, !licenses.is_empty()),
            (Feature::Partitions, !partitions.is_empty()),
            (Feature::Accounts, self.has_accounts()),
            (Feature::Accounting, *accounting),
            (
                Feature::Multifactor,
                matches!(priority, Some(PriorityWeights { age: _, qos: _, fair_share: _ })),
            ),
            (Feature::Preemption, matches!(preempt, Some(Preemption { by: _, mode: _ }))),
            (Feature::BurstBuffer, !pools.is_empty()),
            (Feature::HealthCheck, *health_check),
            (Feature::Failover, *backup),
        ]);
        own.chain(nodes.iter().flat_map(NodeGroup::features)).collect()
    }
}

impl NodeGroup {
    fn features(&self) -> impl Iterator<Item = Feature> + use<> {
        let NodeGroup { gres, specialized, names: _, cpus: _, memory: _ } = self;
        those([(Feature::Gres, !gres.is_empty()), (Feature::SpecializedCores, *specialized > 0)])
    }
}

impl Request {
    fn features(&self) -> impl Iterator<Item = Feature> + use<> {
        let Request {
            memory,
            gres,
            licenses,
            nodelist,
            exclude,
            begin,
            deadline,
            min_limit,
            dependency,
            array,
            hold,
            epilog,
            buffer,
            health_check,
            // Every target takes these, or the cluster has the feature already.
            job: _,
            nodes: _,
            cnodes: _,
            geometry: _,
            no_rotate: _,
            connection: _,
            cpus: _,
            exclusive: _,
            limit: _,
            partition: _,
            user: _,
            account: _,
            qos: _,
            reservation: _,
            runtime: _,
            // The target must offer each.
            slurm: _,
        } = self;
        those([
            (Feature::Memory, memory.is_some()),
            (Feature::Gres, !gres.is_empty()),
            (Feature::Licenses, !licenses.is_empty()),
            (Feature::NodeChoice, !nodelist.is_empty() || !exclude.is_empty()),
            (Feature::TimeWindows, begin.or(*deadline).or(*min_limit).is_some()),
            (Feature::Dependencies, !dependency.is_empty()),
            (Feature::Arrays, array.is_some()),
            (Feature::Hold, *hold),
            (Feature::Epilog, *epilog != Epilog::Instant),
            (Feature::BurstBuffer, buffer.is_some()),
            (Feature::HealthCheck, health_check.waits()),
        ])
    }
}

impl JobUpdate {
    fn feature(&self) -> Feature {
        let JobUpdate { nodes, memory, licenses, begin, partition, account, qos, slurm, job: _, limit: _ } =
            self;
        let is_only_limit = matches!(
            (nodes, memory, licenses, begin, &partition[..], account, qos),
            (None, None, None, None, [], None, None)
        );
        if is_only_limit && slurm.is_empty() { Feature::UpdateLimit } else { Feature::UpdateJob }
    }
}

impl Action {
    pub fn features(&self) -> Features {
        use Action::{
            AddNodes, BlockError, Cancel, Crash, CreateBuffer, DeleteReservation, DestroyBuffer, Down, Drain,
            EndEpilog, EndHealthCheck, EndStage, FailBoot, Finish, FreeBlock, Hold, Reconfigure, Release,
            RemoveNodes, RemovePartition, Requeue, Reserve, Restart, Resume, ResumeBlock, ResumeNode,
            SetGranularity, SetLimits, StartDatabase, StopDatabase, Submit, Suspend, Update, UpdateNode,
            UpdatePartition, UpdateReservation, Upgrade,
        };
        let feature = match self {
            Submit(request) => return request.features().collect(),
            Finish(super::Finish { job: _, exit: _ }) => return Features::new(),
            Cancel(_) => Feature::Cancel,
            EndEpilog(_) => Feature::Epilog,
            Hold(_) | Release(_) => Feature::Hold,
            Requeue(_) => Feature::Requeue,
            Suspend(_) | Resume(_) => Feature::Suspend,
            Update(update) => update.feature(),
            Down(_) | Drain(_) | ResumeNode(_) | UpdateNode(_) => Feature::NodeState,
            Reconfigure => Feature::Reconfigure,
            Restart => Feature::Restart,
            Crash => Feature::Crash,
            Upgrade => Feature::Upgrade,
            Action::Failover => Feature::Failover,
            // The target must offer it.
            Action::Event(_) => return Features::new(),
            UpdatePartition(_) | RemovePartition(_) => Feature::Partitions,
            AddNodes(_) | RemoveNodes(_) => Feature::NodeChanges,
            Reserve(_) | UpdateReservation(_) | DeleteReservation(_) => Feature::Reservations,
            SetLimits(_) => Feature::Accounts,
            BlockError(_) | ResumeBlock(_) | FreeBlock(_) | FailBoot(_) => Feature::BlueGene,
            EndHealthCheck(_) => Feature::HealthCheck,
            EndStage(_) | CreateBuffer(_) | DestroyBuffer(_) | SetGranularity(_) => Feature::BurstBuffer,
            StopDatabase | StartDatabase => Feature::Accounting,
        };
        Features::from([feature])
    }
}

impl Scenario {
    /// The features that a target must declare to play this.
    pub fn features(&self) -> Features {
        let actions = self.steps.iter().flat_map(|step| step.actions());
        let races = (self.twin == Some(super::Twin::Race)).then_some(Feature::Race);
        actions.flat_map(Action::features).chain(self.cluster.features()).chain(races).collect()
    }
}
