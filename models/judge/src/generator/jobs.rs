//! Makes up submissions, and actions on jobs.

use std::collections::BTreeSet;

use super::Draw;
use crate::Job;
use schedcheck_models::JobState::{Completing, Pending, Running, Suspended};
use schedcheck_models::{
    Action, After, Array, Backfill, Bytes, Cluster, Counts, Dependency, EndEpilog, Epilog, Feature, Finish,
    JobState, JobUpdate, Name, Request, Requeue, ReservationView, Seconds, Select,
};

const CROWD: usize = 400;

impl<'a> Draw<'a> {
    /// In a case about edges, often a job in a state that few jobs reach or that does not last.
    pub fn job_in_rare_state(&mut self) -> Option<&'a Job> {
        use JobState::{Deadline, NodeFail, Preempted, StageOut};
        let is_rare = |job: &&Job| {
            job.shown
                && (job.view.is_cleaning()
                    || matches!(job.view.state, StageOut | NodeFail | Preempted | Deadline))
        };
        let world = (self.swarm.edges && self.choices.percent(35)).then_some(self.world)?;
        self.choices.pick(&Vec::from_iter(world.jobs.iter().filter(is_rare)))
    }

    /// Mostly a job in one of the states in which the action means something, but any job in any state may come.
    fn job_in(&mut self, usual: &[JobState]) -> Option<&Job> {
        if self.pinned.is_some() {
            return self.pinned;
        }
        let shown = self.world.jobs.iter().filter(|job| job.shown);
        // The state is drawn before the job, or the rare states would be crowded out.
        let other = self
            .choices
            .maybe(10, |choices| {
                let states: BTreeSet<JobState> =
                    shown.clone().map(|job| job.view.state).filter(|state| !usual.contains(state)).collect();
                choices.pick(&Vec::from_iter(states))
            })
            .flatten();
        let states = if other.is_some() { other.as_slice() } else { usual };
        let jobs: Vec<&Job> = shown.filter(|job| states.contains(&job.view.state)).collect();
        // Several actions on one job, each while the last still has effect, are where bugs hide.
        let again = jobs.iter().copied().find(|job| Some(job.id) == *self.last_job);
        let job = again.filter(|_| self.choices.percent(50)).or_else(|| self.choices.pick(&jobs))?;
        *self.last_job = Some(job.id);
        Some(job)
    }

    pub fn on_job(&mut self, usual: &[JobState], action: fn(Name) -> Action) -> Option<Action> {
        self.job_in(usual).map(Job::name).map(action)
    }

    pub fn release(&mut self) -> Option<Action> {
        let held: Vec<Name> = self.world.jobs.iter().filter(|job| job.view.held).map(Job::name).collect();
        match self.choices.pick(&held) {
            Some(job) if self.pinned.is_none() && self.choices.percent(90) => Some(Action::Release(job)),
            _ => self.on_job(&[], Action::Release),
        }
    }

    pub fn finish(&mut self) -> Option<Action> {
        let job = self.job_in(&[Running]).filter(|job| job.is(Running))?.name();
        Some(Action::Finish(Finish { job, exit: self.choices.one_of([0, 0, 0, 1, 255]) }))
    }

    pub fn end_epilog(&mut self) -> Option<Action> {
        let any = self.swarm.edges;
        let job = self.job_in(&[Completing]).filter(|job| any || job.is(Completing))?;
        let (job, on) = (job.name(), job.view.nodes.names.clone());
        let nodes = self.choices.maybe(30, |choices| choices.some_of(&on, 2)).into_iter().flatten().collect();
        let fails = self.swarm.has(Feature::NodeState) && self.choices.percent(10);
        Some(Action::EndEpilog(EndEpilog { job, nodes, exit: fails.into() }))
    }

    pub fn requeue(&mut self) -> Option<Action> {
        let usual: &[JobState] =
            self.choices.one_of([&[Running, Suspended][..], &[Running, Completing], &JobState::ALL[3..]]);
        let job = self.job_in(usual)?.name();
        Some(Action::Requeue(Requeue {
            job,
            hold: self.swarm.has(Feature::Hold) && self.choices.percent(30),
        }))
    }

    pub fn update_limit(&mut self) -> Option<Action> {
        let job = self.job_in(&[Pending, Running, Suspended])?.name();
        Some(Action::Update(Box::new(JobUpdate { job, limit: Some(self.limit()), ..JobUpdate::default() })))
    }

    pub fn update_job(&mut self) -> Option<Action> {
        let is_pinned = self.pinned.is_some();
        let job = self.job_in(&[Pending, Pending, Running])?;
        let (mut update, waits) = (JobUpdate { job: job.name(), ..JobUpdate::default() }, job.is(Pending));
        let cluster = &self.world.cluster;
        let (swarm, unchanged) = (self.swarm, update.clone());
        // A job in a rare state is seldom met, so it gets more keys.
        let most = if is_pinned {
            7
        } else if swarm.edges {
            3
        } else {
            1
        };
        for key in self.choices.some_of(&[0, 1, 2, 3, 4, 5, 6], most) {
            match key {
                0 if waits => update.nodes = Some(self.node_count()),
                1 if swarm.has(Feature::Memory) => update.memory = Some(self.memory()),
                2 if !cluster.licenses.is_empty() => update.licenses = Some(self.licenses()),
                3 if swarm.has(Feature::TimeWindows) => update.begin = Some(self.soon()),
                4 if swarm.has(Feature::Partitions) => update.partition = self.partitions(),
                5 => update.account = self.account(),
                6 => update.qos = self.qos(),
                _ => {}
            }
        }
        (update != unchanged).then(|| Action::Update(Box::new(update)))
    }

    pub fn submit(&mut self) -> Option<Action> {
        let (swarm, cluster) = (self.swarm, &self.world.cluster);
        let mut request =
            Request { job: self.fresh_name("j"), limit: Some(self.limit()), ..Request::default() };
        let shape = self.some_group()?.capacity();
        if !(swarm.slight && self.choices.percent(75)) {
            request.nodes = Some(self.node_count()).filter(|&count| count > 1);
            if cluster.select == Select::Consumable {
                request.exclusive = self.choices.percent(25);
                request.cpus = Some(self.part_of(shape.cpus)).filter(|&cpus| cpus > 1 && !request.exclusive);
            }
        }
        request.memory = self.sometimes(Feature::Memory, 70, Draw::memory);
        if let Some((kind, count)) =
            self.choices.pick(&Vec::from_iter(shape.gres)).filter(|_| self.choices.percent(65))
        {
            let untyped = kind.as_str().split(':').next().filter(|_| self.choices.percent(50));
            request.gres.insert(untyped.map_or(kind, Name::new), self.part_of(count));
        }
        request.licenses = self.sometimes(Feature::Licenses, 60, Draw::licenses).unwrap_or_default();
        request.nodelist = self.sometimes(Feature::NodeChoice, 35, |draw| draw.nodes(2)).unwrap_or_default();
        request.exclude = self.sometimes(Feature::NodeChoice, 15, |draw| draw.nodes(2)).unwrap_or_default();
        request.hold = swarm.has(Feature::Hold) && self.choices.percent(10);
        request.epilog = self.sometimes(Feature::Epilog, 55, Draw::epilog).unwrap_or_default();
        request.runtime = self.choices.maybe(20, |choices| Seconds(choices.one_of([5, 90, 600, 1700, 3600])));
        self.add_policy(&mut request);
        self.follow_aim(&mut request);
        self.add_resources(&mut request);
        self.follow_accounts(&mut request);
        self.add_cray(&mut request);
        Some(Action::Submit(Box::new(request)))
    }

    /// Once in a vast case, a deep queue of unlike jobs. Planning every one of them would take too long.
    pub fn crowd(&mut self) -> Option<Vec<Action>> {
        let Cluster { backfill, accounting, .. } = self.world.cluster;
        let may_come = self.swarm.vast
            && backfill != Backfill::Conservative
            && !accounting
            && self.world.jobs.iter().count() < CROWD / 2;
        let single = |action: &Action| matches!(action, Action::Submit(request) if request.array.is_none());
        (may_come && self.choices.percent(4))
            .then(|| (0..CROWD).filter_map(|_| self.submit()).filter(single).collect())
    }

    fn add_policy(&mut self, request: &mut Request) {
        let (world, limit) = (self.world, request.limit.unwrap_or_default());
        request.partition = self.sometimes(Feature::Partitions, 70, Draw::partitions).unwrap_or_default();
        request.user = self.choices.pick(&world.cluster.users).filter(|&user| user != world.cluster.users[0]);
        request.account = self.sometimes(Feature::Accounts, 40, Draw::account).flatten();
        request.qos = self.sometimes(Feature::Accounts, 60, Draw::qos).flatten().into_iter().collect();
        let reservations: Vec<&ReservationView> = world.reservations().collect();
        if let Some(view) = self.choices.pick(&reservations).filter(|_| self.choices.percent(40)) {
            request.reservation = Some(view.reservation);
            if self.choices.percent(80) {
                request.user = view.users.first().copied();
                request.nodes = request.nodes.filter(|&count| count as usize <= view.nodes.names.len());
            }
        }
        request.begin = self.sometimes(Feature::TimeWindows, 20, Draw::soon);
        request.deadline =
            self.sometimes(Feature::TimeWindows, 20, |draw| draw.soon() + limit.min(Seconds::days(1)));
        let minutes = limit.min(Seconds::hours(4)).0 / 60;
        request.min_limit =
            self.sometimes(Feature::TimeWindows, 25, |draw| Seconds::minutes(draw.choices.part_of(minutes)));
        let chance = if self.swarm.has(Feature::ArrayDependencies) { 40 } else { 25 };
        request.array = self.sometimes(Feature::Arrays, chance, |draw| {
            let first = if draw.swarm.wide { draw.choices.between(0, 998) } else { 0 } as u32;
            let throttle = draw.choices.maybe(60, |choices| choices.between(1, 2) as u32);
            let most = if draw.swarm.vast && first == 0 { draw.choices.one_of([20, 400]) } else { 2 };
            Array { throttle, ..Array::of(first, first + draw.choices.between(1, most) as u32) }
        });
        for _ in 0..self.sometimes(Feature::Dependencies, 35, |draw| draw.choices.between(1, 2)).unwrap_or(0)
        {
            let after = self.choices.pick(After::ALL);
            let job = self.job_in(&[Pending, Running, Suspended, Completing]).map(Job::name);
            request.dependency.extend(after.zip(job).map(|(after, job)| Dependency { after, job }));
        }
    }

    pub fn sometimes<T>(
        &mut self,
        feature: Feature,
        chance: u64,
        make: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        (self.swarm.has(feature) && self.choices.percent(chance)).then(|| make(self))
    }

    /// Now and then, one more than there is.
    pub fn part_of(&mut self, all: u64) -> u64 {
        if self.is_invalid(3) { all + 1 } else { self.choices.part_of(all) }
    }

    fn node_count(&mut self) -> u32 {
        let all = self.node_total_in_aim() as u64;
        if self.choices.percent(35) { 1 } else { self.part_of(all) as u32 }
    }

    fn memory(&mut self) -> Bytes {
        let all = self.some_group().map_or(1, |group| group.memory.0 >> 20);
        Bytes::mebibytes(self.part_of(all))
    }

    fn licenses(&mut self) -> Counts {
        let totals: Vec<(Name, u64)> =
            self.world.cluster.licenses.iter().map(|(&name, &total)| (name, total)).collect();
        self.choices
            .some_of(&totals, 2)
            .into_iter()
            .map(|(name, total)| (name, self.part_of(total)))
            .collect()
    }

    fn limit(&mut self) -> Seconds {
        match self.choices.between(0, 99) {
            0..14 if self.swarm.wide => Seconds::minutes(self.choices.near_power([11, 16, 26])),
            14..20 if self.swarm.wide => {
                Seconds(self.choices.near_power([16, 32])).round_up(Seconds::minutes(1))
            }
            20..23 => Seconds::UNLIMITED,
            23..35 => Seconds::minutes(self.choices.between(1, 300)),
            _ => Seconds::minutes(self.choices.one_of([1, 5, 10, 30, 60, 60, 120, 180, 240])),
        }
    }

    fn epilog(&mut self) -> Epilog {
        match self.choices.between(0, 9) {
            0 if self.swarm.has(Feature::NodeState) => Epilog::Failing,
            1..=3 => Epilog::Timed(Seconds(self.choices.one_of([10, 300, 1800]))),
            _ => Epilog::Held,
        }
    }

    fn partitions(&mut self) -> Vec<Name> {
        let names = self.partition_names();
        let most = if self.choices.percent(30) { 3 } else { 1 };
        let mut picked = self.choices.some_of(&names, most);
        picked.extend(self.is_invalid(3).then(Name::undefined));
        picked
    }

    pub fn account(&mut self) -> Option<Name> {
        self.choices.pick(&self.world.cluster.accounts.iter().map(|account| account.name).collect::<Vec<_>>())
    }

    pub fn qos(&mut self) -> Option<Name> {
        self.choices.pick(&self.world.cluster.qos.iter().map(|qos| qos.name).collect::<Vec<_>>())
    }
}
