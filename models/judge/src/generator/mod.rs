//! The one generator: a function of a stream of choices and of what the target last showed.

mod accounting;
mod admin;
mod bluegene;
mod choices;
mod cluster;
mod cray;
mod edges;
mod healing;
mod jobs;
mod lacks;
mod offers;
mod resources;
mod site;
mod site_accounts;
mod swarm;
mod twins;

pub use choices::Choices;

use crate::{Job, JobId, World};
use edges::Past;
use healing::Healing;
use schedcheck_models::JobState::{Pending, Running, Suspended};
use schedcheck_models::{
    Action, BlockState, Capabilities, Cluster, Feature, Focus, Name, Partition, Seconds, SiteModel, Step,
    Twin,
};
use swarm::Swarm;
use twins::Twinning;

/// Makes one kind of action, or none if the world has nothing to do it to.
type Maker = fn(&mut Draw) -> Option<Action>;

/// Each maker, with the feature that turns it on and its usual weight.
const MAKERS: &[(Option<Feature>, u64, Maker)] = &[
    (None, 24, |draw| draw.submit()),
    (None, 6, |draw| draw.finish()),
    (Some(Feature::Cancel), 4, |draw| draw.on_job(&[Pending, Running, Suspended], Action::Cancel)),
    (Some(Feature::Epilog), 4, |draw| draw.end_epilog()),
    (Some(Feature::Hold), 2, |draw| draw.on_job(&[Pending], Action::Hold)),
    (Some(Feature::Hold), 3, |draw| draw.release()),
    (Some(Feature::Requeue), 6, |draw| draw.requeue()),
    (Some(Feature::Suspend), 5, |draw| draw.on_job(&[Running], Action::Suspend)),
    (Some(Feature::Suspend), 4, |draw| draw.on_job(&[Suspended], Action::Resume)),
    (Some(Feature::UpdateLimit), 4, |draw| draw.update_limit()),
    (Some(Feature::UpdateJob), 10, |draw| draw.update_job()),
    (Some(Feature::NodeState), 4, |draw| draw.take_out(Action::Down)),
    (Some(Feature::NodeState), 2, |draw| draw.take_out(Action::Drain)),
    (Some(Feature::NodeState), 5, |draw| draw.resume_node()),
    (Some(Feature::Reconfigure), 4, |_| Some(Action::Reconfigure)),
    (Some(Feature::Restart), 3, |_| Some(Action::Restart)),
    (Some(Feature::Failover), 2, |_| Some(Action::Failover)),
    (Some(Feature::Crash), 3, |_| Some(Action::Crash)),
    (Some(Feature::Partitions), 4, |draw| draw.update_partition()),
    (Some(Feature::Partitions), 1, |draw| draw.remove_partition()),
    (Some(Feature::NodeChanges), 2, |draw| draw.add_nodes()),
    (Some(Feature::NodeChanges), 2, |draw| draw.remove_nodes()),
    (Some(Feature::Reservations), 5, |draw| draw.reserve()),
    (Some(Feature::Reservations), 3, |draw| draw.update_reservation()),
    (Some(Feature::Reservations), 1, |draw| draw.some_reservation().map(Action::DeleteReservation)),
    (Some(Feature::Accounts), 2, |draw| draw.set_limits()),
    (Some(Feature::BlueGene), 2, |draw| draw.block_error()),
    (Some(Feature::BlueGene), 2, |draw| draw.on_block(|view| view.error, Action::ResumeBlock)),
    (Some(Feature::BlueGene), 1, |draw| {
        draw.on_block(|view| view.state == BlockState::Ready, Action::FreeBlock)
    }),
    (Some(Feature::BlueGene), 3, |draw| {
        draw.on_block(|view| view.state == BlockState::Boot, Action::FailBoot)
    }),
    (Some(Feature::HealthCheck), 5, |draw| draw.end_health_check()),
    (Some(Feature::BurstBuffer), 12, |draw| draw.end_stage()),
    (Some(Feature::BurstBuffer), 1, |draw| draw.create_buffer()),
    (Some(Feature::BurstBuffer), 1, |draw| draw.destroy_buffer()),
    (Some(Feature::BurstBuffer), 1, |draw| draw.set_granularity()),
    (Some(Feature::Accounting), 7, |draw| draw.reserve_much()),
    (Some(Feature::Accounting), 8, |draw| draw.toggle_database()),
];

const ADVANCE_PERCENT: u64 = 18;
/// A case may have no action for jobs at all.
const TRIES_FOR_A_JOB: u32 = 20;

pub struct Generator {
    choices: Choices,
    swarm: Swarm,
    cluster: Cluster,
    lacks: std::collections::BTreeSet<schedcheck_models::Detail>,
    makers: Vec<(Maker, u64)>,
    steps_left: u64,
    /// The upgrade comes when this many steps are left.
    upgrade_at: Option<u64>,
    names_used: u32,
    last_job: Option<JobId>,
    past: Past,
    /// A step that was made together with the one before it.
    next: Option<Step>,
    healing: Option<Healing>,
    twinning: Option<Box<Twinning>>,
    /// The seeds of the steps to come, if each has its own.
    seeds: std::vec::IntoIter<u64>,
    keeps_policy: bool,
}

/// What a maker works with.
struct Draw<'a> {
    choices: &'a mut Choices,
    swarm: &'a Swarm,
    world: &'a World,
    names_used: &'a mut u32,
    last_job: &'a mut Option<JobId>,
    past: &'a Past,
    /// On a site, the partition that the next action is about.
    aim: Option<&'a Partition>,
    /// The job that the next action is about, whatever its state.
    pinned: Option<&'a Job>,
    is_at_edge: bool,
}

impl Generator {
    /// The case uses only what the target declares. With no focus, it may be of any area.
    pub fn new(mut choices: Choices, capabilities: &Capabilities, focus: Option<Focus>) -> Generator {
        if focus == Some(Focus::Twins) {
            let (twinning, usable) = Twinning::choose(&mut choices, capabilities);
            let usual = Swarm::choose(&mut choices, &usable, Some(Focus::Scheduling));
            let swarm = usual.for_twin();
            let cluster = lacks::cluster_without(&capabilities.lacks, cluster::cluster(&mut choices, &swarm));
            return twinning
                .take_over(Generator::of(choices, &usable, swarm, cluster, Some(Focus::Scheduling)), false);
        }
        let swarm = Swarm::choose(&mut choices, capabilities, focus);
        let cluster = lacks::cluster_without(&capabilities.lacks, cluster::cluster(&mut choices, &swarm));
        Generator::of(choices, capabilities, swarm, cluster, focus)
    }

    /// The target must declare what the site's cluster needs. With no focus, the case is about scheduling.
    pub fn on_site(
        mut choices: Choices,
        capabilities: &Capabilities,
        focus: Option<Focus>,
        site: &SiteModel,
    ) -> Generator {
        if focus == Some(Focus::Twins) {
            let (twinning, usable) = Twinning::choose(&mut choices, capabilities);
            return twinning.take_over(Generator::on_site(choices, &usable, None, site), true);
        }
        let focus = focus.or(Some(Focus::Scheduling));
        let share = site::share_of_resources(site, focus);
        let mut swarm = Swarm::with_share(&mut choices, &site::usable(site, capabilities), focus, share);
        let cluster = site::cluster_of_case(site, &mut choices, &mut swarm);
        let next = site_accounts::opening(site, &mut choices, &cluster, capabilities);
        Generator { next, ..Generator::of(choices, capabilities, swarm, cluster, focus) }
    }

    /// As `on_site`, and the cluster keeps its own users, accounts, pools and books too.
    pub fn on_cluster(
        mut choices: Choices,
        capabilities: &Capabilities,
        focus: Option<Focus>,
        own: &Cluster,
    ) -> Generator {
        if focus == Some(Focus::Twins) {
            let (twinning, usable) = Twinning::choose(&mut choices, capabilities);
            return twinning.take_over(Generator::on_cluster(choices, &usable, None, own), true);
        }
        let (swarm, cluster) = site::case_on_cluster(&mut choices, capabilities, focus, own);
        Generator::of(choices, capabilities, swarm, cluster, focus)
    }

    /// The case has one step for each of these, which depends only on that number and on what the target shows.
    /// The steps that bring the cluster to rest come after them.
    pub fn with_steps(self, seeds: &[u64]) -> Generator {
        let steps_left = seeds.len() as u64;
        let upgrade_at = self.upgrade_at.map(|at| at.min(steps_left / 2));
        Generator { steps_left, upgrade_at, seeds: Vec::from(seeds).into_iter(), ..self }
    }

    /// No step changes a limit or a partition, on which a site's own rules rest.
    pub fn keeping_policy(self) -> Generator {
        Generator { keeps_policy: true, ..self }
    }

    fn of(
        mut choices: Choices,
        capabilities: &Capabilities,
        swarm: Swarm,
        cluster: Cluster,
        focus: Option<Focus>,
    ) -> Generator {
        let chosen = MAKERS.iter().filter(|(feature, ..)| feature.is_none_or(|feature| swarm.has(feature)));
        // An edge often needs a rare action before it, such as a removal.
        let least = if swarm.edges { 4 } else { 0 };
        let makers =
            chosen.map(|&(_, weight, maker)| (maker, weight.max(least) * choices.between(1, 3))).collect();
        // Accounting goes wrong in few steps, and in what is left as it is when an hour ends.
        let is_brief = focus == Some(Focus::Accounting) && choices.percent(85);
        let steps_left = if is_brief { choices.between(6, 24) } else { choices.between(10, 50) };
        let upgrades = capabilities.features.contains(&Feature::Upgrade)
            && focus.map_or_else(|| choices.percent(30), |focus| focus == Focus::Upgrade);
        // Late enough that jobs are in many phases, and early enough that they go on afterwards.
        let upgrade_at = upgrades.then(|| choices.between(2, steps_left / 2));
        let healing = (!is_brief).then(Healing::default);
        Generator {
            choices,
            swarm,
            cluster,
            lacks: capabilities.lacks.clone(),
            makers,
            steps_left,
            upgrade_at,
            names_used: 0,
            last_job: None,
            past: Past::default(),
            next: None,
            healing,
            twinning: None,
            seeds: Default::default(),
            keeps_policy: false,
        }
    }

    /// Gives the case's cluster a parameter that the generator knows nothing of.
    pub fn parameters(&mut self) -> &mut std::collections::BTreeMap<String, String> {
        &mut self.cluster.slurm
    }

    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub fn twin(&self) -> Option<Twin> {
        self.twinning.as_ref().map(|twinning| twinning.twin)
    }

    /// Whether the case has values at their edges, such as empty lists and removed names.
    pub fn leans_to_edges(&self) -> bool {
        self.swarm.edges
    }

    /// The next step, or none when the case is over.
    pub fn next_step(&mut self, world: &World) -> Option<Step> {
        let changes_policy = |action: &Action| {
            matches!(action, Action::SetLimits(_) | Action::UpdatePartition(_) | Action::RemovePartition(_))
        };
        loop {
            let is_healing = self.steps_left == 0 && self.twinning.is_none();
            let step = self.any_next_step(world)?;
            if self.keeps_policy && !is_healing && step.actions().iter().any(changes_policy) {
                continue;
            }
            if let Some(step) = lacks::step_without(&self.lacks, world, step) {
                return Some(step);
            }
        }
    }

    fn any_next_step(&mut self, world: &World) -> Option<Step> {
        if let Some(mut twinning) = self.twinning.take() {
            let step = twinning.next(self, world);
            self.twinning = Some(twinning);
            return step;
        }
        let step = self.make_step(world)?;
        if self.swarm.edges {
            step.actions().iter().for_each(|action| self.past.note(action));
        }
        Some(step)
    }

    fn draw<'a>(&'a mut self, world: &'a World) -> Draw<'a> {
        let Generator { choices, swarm, names_used, last_job, past, .. } = self;
        Draw { choices, swarm, world, names_used, last_job, past, aim: None, pinned: None, is_at_edge: false }
    }

    fn make_step(&mut self, world: &World) -> Option<Step> {
        if self.next.is_some() {
            return self.next.take();
        }
        if world.forgot.is_some() {
            // Little can be judged from here on.
            self.steps_left = self.steps_left.min(3);
        }
        if self.choices.is_spent() {
            self.steps_left = self.steps_left.min(1);
        }
        let Some(left) = self.steps_left.checked_sub(1) else { return self.healing.as_mut()?.next(world) };
        self.steps_left = left;
        if let Some(seed) = self.seeds.next() {
            self.choices = Choices::for_case(seed, 0);
        }
        if self.upgrade_at.take_if(|&mut at| left <= at).is_some() {
            return Some(Step::Do(Action::Upgrade));
        }
        let Generator { choices, swarm, names_used, last_job, past, makers, .. } = self;
        let draw = &mut Draw {
            choices,
            swarm,
            world,
            names_used,
            last_job,
            past,
            aim: None,
            pinned: None,
            is_at_edge: false,
        };
        if draw.choices.percent(ADVANCE_PERCENT) {
            let pause = draw.pause();
            return Some(match draw.choices.between(0, 19) {
                0 if draw.swarm.edges => Step::Advance(Seconds::ZERO),
                1 if draw.swarm.edges => Step::At(Seconds(draw.choices.between(0, 1))),
                2 => Step::At(world.now + pause),
                _ => Step::Advance(pause),
            });
        }
        if left == 0 && self.healing.is_none() {
            return Some(Step::Advance(draw.last_pause()));
        }
        if world.cluster.accounting && draw.choices.percent(10) {
            return Some(Step::Advance(draw.pause_to_boundary()));
        }
        if let Some(crowd) = draw.crowd() {
            return Some(Step::Together(crowd));
        }
        let action = draw.action(makers);
        // Mostly let the state be saved first: after a crash that may lose it, less can be judged.
        if action == Action::Crash && world.promises.crash_loses > Seconds::ZERO && draw.choices.percent(75) {
            self.next = Some(Step::Do(action));
            return Some(Step::Advance(world.promises.crash_loses + Seconds(1)));
        }
        // A value that was taken must also be saved and read back.
        if draw.is_at_edge && world.has(Feature::Restart) && draw.choices.percent(25) {
            self.next = Some(Step::Do(Action::Restart));
            return Some(Step::Do(action));
        }
        if !(draw.swarm.together && draw.choices.percent(25)) || action.rebuilds() {
            return Some(Step::Do(action));
        }
        let more: Vec<Action> = (0..draw.choices.between(1, 2)).map(|_| draw.action(makers)).collect();
        let actions: Vec<Action> =
            [action].into_iter().chain(more.into_iter().filter(|more| !more.rebuilds())).collect();
        Some(Step::Together(actions))
    }
}

impl Draw<'_> {
    fn action(&mut self, makers: &[(Maker, u64)]) -> Action {
        self.take_aim();
        self.pinned = self.job_in_rare_state();
        let mut tries = 0;
        loop {
            tries += 1;
            self.pinned.take_if(|_| tries > TRIES_FOR_A_JOB);
            let made = self.choices.weighted(makers).and_then(|make| make(self));
            let is_apt = |action: &Action| self.pinned.is_none_or(|job| action.job() == Some(job.name()));
            if let Some(action) = made.filter(is_apt) {
                let action = self.toward_edge(action);
                return self.for_bluegene(action);
            }
        }
    }

    fn fresh_name(&mut self, prefix: &str) -> Name {
        *self.names_used += 1;
        Name::new(&format!("{prefix}{}", self.names_used))
    }

    fn is_invalid(&mut self, chance: u64) -> bool {
        self.swarm.invalid && self.choices.percent(chance)
    }

    /// A whole minute a little ahead, often the next hour.
    fn soon(&mut self) -> Seconds {
        let ahead = self.world.now + Seconds::minutes(self.choices.one_of([2, 10, 30, 60, 120]));
        ahead.round_up(Seconds::minutes(self.choices.one_of([1, 1, 60])))
    }

    /// How long to advance: some usual time, or to just before, at or after the next end of a limit or hour.
    fn pause(&mut self) -> Seconds {
        let now = self.world.now;
        let next_end =
            self.world.running.first().map(|&(end, _)| end).filter(|&end| end < now + Seconds::days(1));
        let edge = match self.choices.between(0, 9) {
            0..=3 => next_end,
            4 => Some((now + Seconds(1)).round_up(Seconds::hours(self.choices.one_of([1, 1, 24])))),
            _ => None,
        };
        match edge {
            Some(edge) => {
                (edge + Seconds(self.choices.one_of([0, 1, 1, 62, 301])) - Seconds(1) - now).max(Seconds(1))
            }
            None if self.swarm.vast && self.choices.percent(30) => Seconds::days(self.choices.between(2, 9)),
            None => Seconds(self.choices.one_of([1, 30, 130, 300, 900, 1800, 3600, 7200, 14_400])),
        }
    }
}
