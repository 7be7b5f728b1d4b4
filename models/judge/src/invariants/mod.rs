//! The invariants. They see only the history, and never ask which target they judge.

#[macro_use]
mod verdicts;

mod accounting;
mod alloc;
mod answers;
mod block;
mod buffer;

mod consequences;
mod counter;
mod custom;
mod due;
mod eligible;
mod expect;
mod gaps;
mod health;
mod lifecycle;
mod limit;
mod node;
mod node_set;
mod opaque;
mod plan;
mod possible;
mod preemption;
mod reading;
mod record;
mod reservation;
mod scene;
mod settings;
mod signature;
mod taints;
mod terms;
mod time_limit;
mod traits;

use crate::catalog::{Id, Symptom, Tally};
use crate::world::{Change, with_failed_nodes};
use crate::{Job, Moment, World};

pub use custom::{Check, Checks, Rule, Sight, Tests};
pub(crate) use opaque::{holders, option_word};
use scene::Scene;
use schedcheck_models::{
    Action, BackEndEvent, Capabilities, Cluster, Expect, JobView, Promises, Reply, Rollup, Signature,
    Subject, Violation,
};
use verdicts::{Problem, Verdicts};

/// Judges one history, a moment at a time. The caller fills in [`Violation::step`].
pub struct Judge {
    world: World,
    change: Change,
    verdicts: Verdicts,
    answers: answers::Answers,
    duties: due::Duties,
    lifecycle: lifecycle::Endings,
    terms: terms::Requests,
    time_limits: time_limit::Overdue,
    preemption: preemption::Victims,
    reservations: reservation::ReservationChecks,
    blocks: block::BlockChecks,
    plan: plan::Claims,
    health: health::EndedChecks,
    buffers: buffer::BufferChecks,
    tool: buffer::Contract,
    accounting: accounting::Auditor,
    custom: custom::Watch,
}

impl Judge {
    /// The first moment to [`Judge::observe`] is the target's start, with no actions.
    pub fn new(cluster: Cluster, promises: Promises, capabilities: &Capabilities) -> Judge {
        let waivers = opaque::Waivers::new(&capabilities.options, &cluster);
        Judge {
            world: World::new(cluster, promises, capabilities),
            change: Change::default(),
            verdicts: Verdicts { waivers, ..Verdicts::default() },
            answers: Default::default(),
            duties: Default::default(),
            lifecycle: Default::default(),
            terms: Default::default(),
            time_limits: Default::default(),
            preemption: Default::default(),
            reservations: Default::default(),
            blocks: Default::default(),
            plan: Default::default(),
            health: Default::default(),
            buffers: Default::default(),
            tool: buffer::Contract::of(capabilities.buffer_tool.as_ref()),
            accounting: Default::default(),
            custom: Default::default(),
        }
    }

    /// It runs these too. Ask [`Judge::check_failure`] after each moment.
    pub fn with_checks(self, checks: &Checks) -> Judge {
        Judge { custom: custom::Watch::of(checks), ..self }
    }

    /// The error that has stopped the checks of [`Judge::with_checks`]. A history with one must not pass.
    pub fn check_failure(&self) -> Option<&str> {
        self.custom.failure.as_deref()
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn tally(&self) -> Tally {
        let mut tally = self.verdicts.tally.with(&self.world.granted);
        self.verdicts.waivers.add_to(&mut tally);
        tally.custom = self.custom.counts();
        tally
    }

    /// The jobs that the last moment changed or named, each with its view before.
    pub fn changed_jobs(&self) -> impl Iterator<Item = (&Job, Option<&JobView>)> {
        self.change.jobs.iter().map(|changed| (&self.world.jobs[changed.id], changed.before.as_ref()))
    }

    /// The jobs whose buffers began a stage in the last moment.
    pub fn staged_jobs(&self) -> impl Iterator<Item = &Job> {
        self.change.buffers.events.iter().filter_map(|event| match event {
            BackEndEvent::Began { job, .. } => self.world.job(*job),
            _ => None,
        })
    }

    pub fn observe(&mut self, mut moment: Moment) -> Vec<Violation> {
        let expanded = with_failed_nodes(moment.actions, moment.replies);
        let (actions, replies) = expanded.as_ref().map_or((moment.actions, moment.replies), |(a, r)| (a, r));
        let first = self.world.nodes.is_empty() && self.world.jobs.next_id() == 0;
        self.answers.rule(&self.world, moment.actions, moment.replies);
        self.world.absorb((actions, replies), &mut moment.observation, &mut self.change);
        let scene = &Scene::new(&self.world, &self.change, actions, replies);
        let verdicts = &mut self.verdicts;

        // The scheduler is not judged on what a faulty tool has told it.
        if !self.tool.check(&moment.observation.burst_buffer.tool, verdicts) {
            return self.tool.with_calls(violations(scene, verdicts));
        }
        verdicts.waivers.follow_script(actions, &moment.observation.filtered);
        verdicts.waivers.follow(scene);
        verdicts.check(Id::Alive, &[], Ok(()));
        node_set::check(scene, verdicts);
        settings::check(scene, first, verdicts);
        self.terms.check(scene, verdicts);
        record::check(scene, verdicts);
        self.lifecycle.check(scene, verdicts);
        self.duties.check(scene, verdicts);
        self.preemption.check(scene, verdicts);
        self.time_limits.check(scene, verdicts);
        eligible::check(scene, verdicts);
        self.reservations.check(scene, verdicts);
        self.health.check(scene, verdicts);
        self.buffers.check(scene, verdicts);
        self.blocks.check(scene, self.terms.asked(), verdicts);
        counter::check(scene, verdicts);
        alloc::check(scene, verdicts);
        node::check(scene, verdicts);
        limit::check(scene, verdicts);
        self.plan.check(scene, verdicts);
        self.answers.check(scene.world, moment.actions, moment.replies, verdicts);
        self.accounting.follow(scene);
        let mut found = self.tool.with_calls(violations(scene, verdicts));
        self.custom.check(scene, &mut found);
        found
    }

    /// In place of [`Judge::observe`], for a whole history: checks nothing, and leaves the world without nodes.
    pub fn follow_jobs(&mut self, mut moment: Moment) {
        moment.observation.nodes.clear();
        self.world.absorb((moment.actions, moment.replies), &mut moment.observation, &mut self.change);
    }

    /// The scheduler or a vendor's tool crashed or hung on these actions.
    pub fn died(&mut self, actions: &[Action], kind: &str, detail: &str) -> Vec<Violation> {
        let (change, replies) = (Change::default(), vec![Reply::Accepted; actions.len()]);
        let (id, symptom, expected) = match kind.parse() {
            Ok(how) => {
                (Id::ToolAnswers, Symptom::ToolGivesNoAnswer(how), "the buffer tool answers each call")
            }
            Err(_) => (Id::Alive, Symptom::Death(kind.to_string()), "the scheduler keeps answering"),
        };
        self.verdicts.check(
            id,
            &[],
            Err(Problem { symptom, expected: expected.into(), observed: detail.into() }),
        );
        let scene = &Scene::new(&self.world, &change, actions, &replies);
        self.verdicts.waivers.follow(scene);
        self.tool.with_calls(violations(scene, &mut self.verdicts))
    }

    /// Checks a scenario's own expectation, which is no invariant and is not tallied. `accepted` is the answer
    /// to the scenario's last step that had actions, unless any of them was skipped. `hours` are the rollups that
    /// its `books` ask for, if they could be read.
    ///
    /// The result is never a consequence, as the judge cannot tell which earlier violations are known.
    pub fn expect(
        &self,
        expect: &Expect,
        accepted: Option<bool>,
        hours: Option<&[Rollup]>,
    ) -> Option<Violation> {
        let Problem { symptom, expected, observed } =
            expect::check(&self.world, accepted, hours, expect).err()?;
        let named = [
            expect.job.map(Subject::Job),
            expect.node.map(Subject::Node),
            expect.reservation.map(Subject::Reservation),
        ];
        let subjects: Vec<Subject> = named.into_iter().flatten().collect();
        Some(Violation {
            invariant: Violation::EXPECT.to_string(),
            signature: Signature { symptom: symptom.to_string(), ..Signature::default() },
            step: None,
            time: self.world.now,
            consequence: false,
            custom_severity: None,
            subjects,
            expected,
            observed,
        })
    }
}

fn violations(scene: &Scene, verdicts: &mut Verdicts) -> Vec<Violation> {
    if verdicts.breaches.is_empty() && verdicts.tainted.is_empty() {
        return Vec::new();
    }
    let settled = verdicts.settle(scene.world);
    let violation = |mut breach: verdicts::Breach| {
        let mut seen = std::collections::HashSet::new();
        breach.subjects.retain(|&subject| seen.insert(subject));
        let mut signature = scene.signature(breach.id, &breach.problem.symptom, &breach.subjects);
        signature.context.extend(verdicts.waivers.context(&breach.subjects));
        Violation {
            invariant: breach.id.invariant().id.to_string(),
            signature,
            step: None,
            time: scene.world.now,
            subjects: breach.subjects,
            expected: breach.problem.expected,
            observed: breach.problem.observed,
            consequence: breach.consequence,
            custom_severity: None,
        }
    };
    settled.into_iter().map(violation).collect()
}
