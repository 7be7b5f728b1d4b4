//! Changes a usual submission so that it meets the cluster's rules.

use crate::generator::Draw;
use schedcheck_models::{After, Dependency, Feature, Partition, PreemptBy, Qos, Request};

impl Draw<'_> {
    pub fn add_resources(&mut self, request: &mut Request) {
        if !self.swarm.is_about_resources() {
            return;
        }
        if self.swarm.has(Feature::GraceTime) && self.choices.percent(60) {
            self.take_side(request);
        }
        let cluster = &self.world.cluster;
        let named = self.choices.pick(&request.partition).and_then(|name| cluster.find_partition(name));
        let partition = named.or(cluster.partitions.first());
        self.choose_access(request, partition);
        if self.swarm.has(Feature::ArrayDependencies) && self.choices.percent(45) {
            request.dependency.extend(self.dependency_on_array());
        }
        self.last_near_max_time(request, partition);
        if self.choices.percent(92) {
            self.reshape(request, partition);
        }
    }

    /// A job that can be preempted or, once some run, often one that preempts.
    fn take_side(&mut self, request: &mut Request) {
        let cluster = &self.world.cluster;
        let preempts = !self.world.running.is_empty() && self.choices.percent(75);
        if self.choices.percent(70) {
            (request.hold, request.begin, request.dependency) = (false, None, Vec::new());
        }
        if preempts && self.world.has(Feature::NodeChoice) && self.choices.percent(60) {
            let busy =
                self.world.running.iter().flat_map(|&(_, id)| self.world.jobs[id].view.nodes.names.iter());
            request.nodelist = self.choices.pick(&Vec::from_iter(busy.copied())).into_iter().collect();
        }
        match cluster.preempt.map(|preempt| preempt.by) {
            Some(PreemptBy::Partition) if self.aim.is_none() => {
                let lowest = cluster.partitions.iter().map(|own| own.tier).min();
                let side = cluster.partitions.iter().filter(|own| (Some(own.tier) > lowest) == preempts);
                request.partition =
                    Vec::from_iter(self.choices.pick(&Vec::from_iter(side.map(|own| own.name))));
            }
            Some(PreemptBy::Qos) if preempts => {
                let side = cluster.qos.iter().filter(|own| own.preempts.contains(&Qos::default_name()));
                request.qos = Vec::from_iter(self.choices.pick(&Vec::from_iter(side.map(|own| own.name))));
            }
            Some(PreemptBy::Qos) => request.qos.clear(),
            _ => {}
        }
    }

    /// Mostly an account and a QOS that the partition allows.
    fn choose_access(&mut self, request: &mut Request, partition: Option<&Partition>) {
        let cluster = &self.world.cluster;
        if self.swarm.has(Feature::AccountTree) && self.choices.percent(60) {
            request.account = self.account();
        }
        if let Some(partition) = partition.filter(|_| self.choices.percent(80)) {
            if let Some(allowed) = self.choices.pick(&partition.allow_accounts) {
                let below = cluster.accounts.iter().filter(|own| own.parent == Some(allowed));
                request.account =
                    self.choices.pick(&Vec::from_iter(below.map(|own| own.name).chain([allowed])));
            }
            if let Some(allowed) = self.choices.pick(&partition.allow_qos) {
                request.qos = vec![allowed];
            }
        }
        let users = request.account.and_then(|name| cluster.find_account(name)).map(|own| &own.users);
        let is_member = |users: &&Vec<_>| users.contains(&request.user.unwrap_or(cluster.users[0]));
        if let Some(users) = users.filter(|users| !is_member(users) && self.choices.percent(80)) {
            request.user = self.choices.pick(users);
        }
        if self.swarm.has(Feature::SeveralQos) && self.choices.percent(55) {
            for _ in 0..self.choices.between(2, 3) {
                let other = self.qos().filter(|other| !request.qos.contains(other));
                let place = self.choices.between(0, request.qos.len() as u64) as usize;
                request.qos.splice(place..place, other);
            }
        }
    }

    fn dependency_on_array(&mut self) -> Option<Dependency> {
        let tasks = self.world.jobs.iter().filter(|job| job.shown && job.request.array.is_some());
        let mut arrays = Vec::from_iter(tasks.map(|job| job.request.job));
        arrays.dedup();
        Some(Dependency { after: self.choices.pick(After::ALL)?, job: self.choices.pick(&arrays)? })
    }
}
