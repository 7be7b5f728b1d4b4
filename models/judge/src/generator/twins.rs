//! Makes a case for a twin: a short one, with the target's own options and with what its twin will change.

use std::collections::VecDeque;

use super::healing::out_of_service;
use super::offers::Offers;
use super::{Choices, Draw, Generator};
use crate::World;
use crate::twins::MOST_RACERS;
use schedcheck_models::{
    Action, Capabilities, Epilog, Feature, JobState, JobUpdate, Name, Seconds, Step, Twin, Verb,
};

/// Each kind with its weight and the features that it needs.
const KINDS: [(Twin, u64, &[Feature]); 9] = [
    (Twin::Restart, 6, &[Feature::Restart]),
    (Twin::Reconfigure, 3, &[Feature::Reconfigure]),
    (Twin::Failover, 2, &[Feature::Failover]),
    (Twin::Race, 3, &[Feature::Race]),
    (Twin::Refusal, 3, &[]),
    (Twin::Update, 3, &[Feature::Hold, Feature::UpdateLimit]),
    (Twin::PasserBy, 1, &[Feature::Hold, Feature::Cancel]),
    (Twin::Names, 1, &[]),
    (Twin::Emptied, 2, &[Feature::Cancel]),
];

/// These are slow, or show what is not compared. A twin places its own restarts.
const LEFT_OUT: [Feature; 9] = [
    Feature::Restart,
    Feature::Reconfigure,
    Feature::Crash,
    Feature::Upgrade,
    Feature::Failover,
    Feature::Accounting,
    Feature::BurstBuffer,
    Feature::HealthCheck,
    Feature::BlueGene,
];

const BURST: usize = 8;

pub(super) struct Twinning {
    pub twin: Twin,
    offers: Offers,
    /// Steps that were made together with the one before them.
    queued: VecDeque<Step>,
    passer_by: Option<Name>,
    /// Of `Twin::Emptied`: how many steps follow the emptying, until that is done.
    afterwards: Option<u64>,
    may_restart: bool,
    rounds: u32,
    is_over: bool,
}

impl Twinning {
    /// Returns what the case may use of the target.
    pub fn choose(choices: &mut Choices, capabilities: &Capabilities) -> (Twinning, Capabilities) {
        let is_declared = |needs: &[Feature]| needs.iter().all(|need| capabilities.features.contains(need));
        let kinds = KINDS.map(|(twin, weight, needs)| (twin, weight * u64::from(is_declared(needs))));
        let twin = choices.weighted(&kinds).unwrap_or(Twin::Names);
        let mut usable = capabilities.clone();
        usable.features.retain(|feature| !LEFT_OUT.contains(feature));
        // An option could contradict a job's shape.
        usable.features.retain(|&feature| !super::resources::is_own(feature));
        if twin == Twin::Race {
            // A command for a task may take several.
            usable.features.remove(&Feature::Arrays);
        }
        let may_restart = capabilities.features.contains(&Feature::Restart);
        let (offers, queued) = (Offers::of(capabilities, twin), VecDeque::new());
        (
            Twinning {
                twin,
                offers,
                queued,
                may_restart,
                passer_by: None,
                afterwards: None,
                rounds: 0,
                is_over: false,
            },
            usable,
        )
    }

    /// A site's cluster stays as it is.
    pub fn take_over(mut self, mut generator: Generator, is_of_site: bool) -> Generator {
        let Generator { choices, cluster, swarm, .. } = &mut generator;
        if !is_of_site {
            // Priorities that move with time would excuse any difference in what starts.
            cluster.priority.iter_mut().for_each(|weights| (weights.age, weights.fair_share) = (0, 0));
            cluster.min_job_age = None;
            self.offers.configure(choices, swarm, cluster);
        }
        cluster.backup = self.twin == Twin::Failover;
        (swarm.wide, swarm.vast, swarm.invalid) = (false, false, self.twin == Twin::Refusal);
        self.afterwards = (self.twin == Twin::Emptied).then(|| choices.between(2, 6));
        generator.steps_left =
            if self.twin == Twin::Emptied { choices.between(3, 8) } else { choices.between(6, 24) };
        generator.healing = None;
        generator.twinning = Some(Box::new(self));
        generator
    }

    /// Sets one value of a job that has just been submitted.
    fn first_update(&self, draw: &mut Draw, job: Name) -> JobUpdate {
        let (world, mut update) = (draw.world, JobUpdate { job, ..JobUpdate::default() });
        match draw.choices.between(0, if world.has(Feature::UpdateJob) { 11 } else { 0 }) {
            1 => update.qos = draw.qos(),
            2 => update.account = draw.account(),
            3 if world.has(Feature::Partitions) => {
                update.partition.extend(draw.choices.pick(&draw.partition_names()))
            }
            4 if world.has(Feature::TimeWindows) => update.begin = Some(draw.soon()),
            5.. => update.slurm.extend(self.offers.first_update(draw)),
            _ => {}
        }
        if update == (JobUpdate { job, ..JobUpdate::default() }) {
            update.limit = Some(Seconds::minutes(draw.choices.one_of([1, 30, 240])));
        }
        update
    }

    /// The next step that empties the cluster.
    fn emptying(world: &World) -> Option<Step> {
        let live = world.live.iter().map(|&id| &world.jobs[id]);
        let end = live.map(|job| match job.view.state {
            JobState::Completing if job.request.epilog.waits() => Action::EndEpilog(job.name().into()),
            _ => Action::Cancel(job.name()),
        });
        let out = Some(out_of_service(world)).filter(|nodes| !nodes.is_empty());
        let actions = end
            .chain(out.map(|nodes| Action::ResumeNode(nodes.into_iter().collect())))
            .chain(world.reservations.keys().copied().map(Action::DeleteReservation));
        Some(Vec::from_iter(actions)).filter(|actions| !actions.is_empty()).map(Step::Together)
    }

    /// Many options for the price of one step.
    fn burst(&self, draw: &mut Draw) -> Vec<Action> {
        let mut actions = Vec::from_iter((0..BURST).filter_map(|_| draw.submit()));
        actions.iter_mut().for_each(|action| self.offers.add_to(draw, action));
        actions
    }

    /// Commands that meet, mostly on one job.
    fn race(&self, generator: &mut Generator, world: &World) -> Option<Step> {
        let makers = generator.makers.clone();
        let draw = &mut generator.draw(world);
        let wanted = draw.choices.between(2, MOST_RACERS as u64) as usize;
        let mut actions =
            Vec::from_iter((self.may_restart && draw.choices.percent(30)).then_some(Action::Restart));
        let drawn = std::iter::repeat_with(|| draw.action(&makers)).take(50).filter(Action::may_race);
        actions.splice(0..0, drawn.take(wanted - actions.len()).collect::<Vec<_>>());
        (actions.len() > 1).then_some(Step::Together(actions))
    }

    fn last_steps(&mut self, generator: &mut Generator, world: &World) -> Option<Step> {
        if let Some(afterwards) = self.afterwards {
            self.rounds += 1;
            if let Some(step) = Self::emptying(world).filter(|_| self.rounds <= 4) {
                return Some(step);
            }
            (self.afterwards, generator.steps_left) = (None, afterwards);
            let draw = &mut generator.draw(world);
            let mut first = draw.submit()?;
            if let Action::Submit(request) = &mut first {
                request.dependency.clear();
            }
            self.offers.add_to(draw, &mut first);
            return Some(Step::Do(first));
        }
        if !std::mem::replace(&mut self.is_over, true) {
            if self.twin == Twin::Race {
                return self.race(generator, world);
            }
            self.queued.extend(self.passer_by.take().map(|job| Step::Do(Action::Cancel(job))));
            if let Some(shake) = self.twin.shake() {
                let burst = self.burst(&mut generator.draw(world));
                self.queued.extend([Step::Together(burst), Step::Do(shake)]);
            }
            // What a waiting job has lost may show only once it starts.
            let running = world.running.iter().map(|&(_, id)| Action::Finish(world.jobs[id].name().into()));
            self.queued.extend(running.take(2).map(Step::Do));
        }
        self.queued.pop_front()
    }

    pub fn next(&mut self, generator: &mut Generator, world: &World) -> Option<Step> {
        if let Some(step) = self.queued.pop_front() {
            return Some(step);
        } else if generator.steps_left <= 1 {
            return self.last_steps(generator, world);
        }
        let chance = if self.twin == Twin::Refusal { 55 } else { 45 };
        let draw = &mut generator.draw(world);
        if let Some(action) = draw
            .choices
            .percent(chance)
            .then(|| self.offers.action(draw, self.afterwards.is_some()))
            .flatten()
        {
            generator.steps_left -= u64::from(generator.choices.percent(50));
            return Some(Step::Do(action));
        }
        let mut step = generator.next_step(world)?;
        let draw = &mut generator.draw(world);
        match &mut step {
            Step::Do(action) => self.offers.add_to(draw, action),
            Step::Together(actions) => actions.iter_mut().for_each(|action| self.offers.add_to(draw, action)),
            _ => {}
        }
        let is_lasting = |action: &Action| {
            matches!(
                action.verb(),
                Verb::UpdatePartition
                    | Verb::RemovePartition
                    | Verb::SetLimits
                    | Verb::AddNodes
                    | Verb::RemoveNodes
            )
        };
        match &mut step {
            step if self.afterwards.is_some() && step.actions().iter().any(is_lasting) => {
                return self.next(generator, world);
            }
            Step::Do(Action::Submit(request)) if self.twin == Twin::Update && draw.choices.percent(70) => {
                (request.hold, request.array, request.min_limit, request.deadline) = (true, None, None, None);
                request.slurm.clear();
                let update = self.first_update(draw, request.job);
                self.queued
                    .extend([Action::Update(Box::new(update)), Action::Release(request.job)].map(Step::Do));
            }
            Step::Do(Action::Submit(request)) if self.twin == Twin::PasserBy && self.passer_by.is_none() => {
                (request.hold, request.array, request.reservation) = (true, None, None);
                self.passer_by = Some(request.job);
            }
            // A job then stays completing between two commands, as it does within a race.
            Step::Do(Action::Submit(request)) if self.twin == Twin::Race && world.has(Feature::Epilog) => {
                request.epilog = Epilog::Held;
            }
            _ if draw.choices.percent(15) => {
                self.queued.extend(
                    self.twin
                        .shake()
                        .map(Step::Do)
                        .or(self.passer_by.take().map(|job| Step::Do(Action::Cancel(job)))),
                );
            }
            _ => {}
        }
        Some(step)
    }
}
