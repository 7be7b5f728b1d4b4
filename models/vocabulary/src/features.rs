//! Which features a scenario needs.
//!
//! Each type whose fields need different features is taken apart here without `..`, so a new field does not
//! compile until it has a feature or a `_`. The fields of any other type belong to that type's feature.

use super::{
    Action, Backfill, Cluster, Epilog, Feature, Features, JobUpdate, LimitUpdate, Limits, NameSet, NodeGroup,
    Partition, Preemption, PriorityWeights, Request, Scenario, Select, those,
};

impl Cluster {
    /// The features that this needs, before it is completed.
    pub fn features(&self) -> Features {
        let Cluster {
            nodes,
            switches,
            accounts,
            qos,
            bluegene,
            select,
            by_cpu,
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
            min_job_age: _,
            slurm: _,
        } = self;
        let own = those([
            (Feature::Consumable, *select == Select::Consumable && bluegene.is_none()),
            (Feature::ByCpu, *by_cpu),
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
            (Feature::Switches, !switches.is_empty()),
            (Feature::AccountTree, accounts.iter().any(|account| account.parent.is_some())),
            (Feature::GraceTime, qos.iter().any(|qos| qos.grace_time.is_some())),
            (
                Feature::TresLimits,
                self.all_limits().any(has_tres_limit)
                    || qos.iter().any(|qos| !qos.per_job.is_empty())
                    || accounts.iter().any(|account| !account.per_job.is_empty()),
            ),
        ]);
        let of_partitions = partitions.iter().flat_map(Partition::needs);
        own.chain(nodes.iter().flat_map(NodeGroup::needs)).chain(of_partitions).collect()
    }
}

fn has_tres_limit(limits: &Limits) -> bool {
    limits.keys().any(|measure| measure.basic().is_none())
}

impl Partition {
    fn needs(&self) -> impl Iterator<Item = Feature> + use<> {
        those([
            (Feature::PartitionMemory, self.has_memory_rules()),
            (Feature::PartitionAccess, !self.allow_accounts.is_empty() || !self.allow_qos.is_empty()),
            (Feature::GraceTime, self.grace_time.is_some()),
            (Feature::Billing, !self.billing.is_empty()),
        ])
    }
}

impl NodeGroup {
    fn needs(&self) -> impl Iterator<Item = Feature> + use<> {
        let NodeGroup {
            gres,
            specialized,
            sockets,
            threads,
            gpu_sockets,
            features,
            weight,
            names: _,
            cpus: _,
            memory: _,
        } = self;
        those([
            (Feature::Gres, !gres.is_empty()),
            (Feature::SpecializedCores, *specialized > 0),
            (Feature::Cores, (*sockets, *threads) != (1, 1)),
            (Feature::GpuBinding, !gpu_sockets.is_empty()),
            (Feature::Constraints, !features.is_empty()),
            (Feature::Weights, *weight != 1),
        ])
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
            qos,
            tasks,
            tasks_per_node,
            cpus_per_task,
            memory_per_cpu,
            memory_per_gpu,
            gpus,
            gpus_per_node,
            gpus_per_task,
            enforce_binding,
            constraint,
            switches,
            switch_wait,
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
            (
                Feature::Tasks,
                tasks.or(*tasks_per_node).or(*cpus_per_task).is_some() || memory_per_cpu.is_some(),
            ),
            (Feature::Gpus, gpus.or(*gpus_per_node).or(*gpus_per_task).is_some() || memory_per_gpu.is_some()),
            (Feature::GpuBinding, *enforce_binding),
            (Feature::Constraints, constraint.is_some()),
            (Feature::Switches, switches.is_some() || switch_wait.is_some()),
            (Feature::SeveralQos, qos.len() > 1),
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
            AddNodes(group) => return group.needs().chain([Feature::NodeChanges]).collect(),
            RemoveNodes(_) => Feature::NodeChanges,
            Reserve(_) | UpdateReservation(_) | DeleteReservation(_) => Feature::Reservations,
            SetLimits(update) => {
                let LimitUpdate { group, per_user, per_account, per_job, qos: _, account: _, slurm: _ } =
                    &**update;
                let has_tres =
                    !per_job.is_empty() || [group, per_user, per_account].into_iter().any(has_tres_limit);
                return those([(Feature::Accounts, true), (Feature::TresLimits, has_tres)]).collect();
            }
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
        let actions = || self.steps.iter().flat_map(|step| step.actions());
        let requests = || {
            actions()
                .filter_map(|action| if let Action::Submit(request) = action { Some(request) } else { None })
        };
        let arrays: NameSet = requests().filter_map(|request| request.array.and(Some(request.job))).collect();
        let own = those([
            (Feature::Race, self.twin == Some(super::Twin::Race)),
            (
                Feature::ArrayDependencies,
                requests().flat_map(|own| &own.dependency).any(|on| arrays.contains(&on.job)),
            ),
        ]);
        actions().flat_map(Action::features).chain(self.cluster.features()).chain(own).collect()
    }
}
