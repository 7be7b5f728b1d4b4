//! `counter.*`: each counter is the sum of what the jobs hold, and none underflows.
//!
//! The sums come from the jobs' own views, so this holds whatever the target chose to give them.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Counter, Excuse, Id, LimitExcuse, ResourceExcuse, Symptom, Way};
use crate::world::Node;
use crate::{JobId, World};
use schedcheck_models::{
    Bytes, Complaint, Counts, Feature, Holds, JobState, Measure, Name, PreemptMode, Subject,
};

/// What the jobs on a node hold there, in the phases in which the target says that they do.
#[derive(Default)]
pub(super) struct Held {
    pub cpus: u128,
    pub memory: u128,
    /// Absent if there are none, which spares most nodes the making of a map.
    pub gres: Option<BTreeMap<Name, u128>>,
    /// A job that an administrator resumed runs here beside another.
    pub resumed_beside_another: bool,
    /// The CPUs of jobs that preemption may have suspended.
    pub victims_cpus: u128,
}

impl Held {
    #[inline(always)]
    pub fn on(world: &World, node: &Node) -> Held {
        let mut held = Held::default();
        for tenant in &node.tenants {
            let job = &world.jobs[tenant.job];
            let holds = if job.view.cleaning.is_empty() {
                world.holds_while(job.view.state)
            } else {
                Holds::EVERYTHING
            };
            held.cpus += if holds.cpus { tenant.given.cpus.into() } else { 0 };
            held.memory += if holds.memory { tenant.given.memory.0.into() } else { 0 };
            if holds.gres && !tenant.given.gres.is_empty() {
                add_gres(held.gres.get_or_insert_default(), &tenant.given.gres);
            }
            if job.is(JobState::Suspended) && world.preempts_by(PreemptMode::Suspend) {
                held.victims_cpus += u128::from(tenant.given.cpus);
            }
            held.resumed_beside_another |= node.tenants.len() > 1 && job.was_resumed();
        }
        held
    }
}

#[inline(never)]
fn add_gres(sums: &mut BTreeMap<Name, u128>, given: &Counts) {
    given.iter().for_each(|(&kind, &count)| *sums.entry(kind).or_default() += u128::from(count));
}

pub(super) fn bytes(count: u128) -> Bytes {
    Bytes(count.try_into().unwrap_or(u64::MAX))
}

/// One counter beside the values that it may have.
struct Comparison {
    what: Counter,
    shown: u64,
    least: u128,
    most: u128,
}

impl Comparison {
    fn exact(what: Counter, shown: u64, held: u128) -> Comparison {
        Comparison { what, shown, least: held, most: held }
    }

    /// Just below 2^32 or 2^64, and far from right.
    fn has_wrapped(&self) -> bool {
        let shown = u128::from(self.shown);
        let near = |top: u128| shown < top && top - shown <= top >> 12 && self.most < top / 2;
        near(1 << 64) || self.what != Counter::Memory && near(1 << 32)
    }

    fn is_wrong(&self) -> bool {
        !(self.least..=self.most).contains(&self.shown.into())
    }

    #[cold]
    fn failure(&self, subject: Subject) -> Verdict {
        let Comparison { what, shown, least, most } = *self;
        let text =
            |count: u128| if what == Counter::Memory { bytes(count).to_string() } else { count.to_string() };
        let (symptom, right) = match u128::from(shown) {
            _ if self.has_wrapped() => (Symptom::CounterWrapped(what), most),
            shown if shown > most => (Symptom::CounterOff(what, Way::TooHigh), most),
            _ => (Symptom::CounterOff(what, Way::TooLow), least),
        };
        fail!(
            symptom,
            ("{subject} counts what its jobs hold: {what} {}", text(right)),
            ("it counts {}", text(shown.into()))
        )
    }
}

fn judge(subject: Subject, comparisons: impl IntoIterator<Item = Comparison>) -> (Id, Verdict) {
    match comparisons.into_iter().find(Comparison::is_wrong) {
        Some(wrong) if wrong.has_wrapped() => (Id::NoUnderflow, wrong.failure(subject)),
        Some(wrong) => (Id::MatchesJobs, wrong.failure(subject)),
        None => (Id::MatchesJobs, Ok(())),
    }
}

fn report(subject: Subject, comparisons: impl IntoIterator<Item = Comparison>, verdicts: &mut Verdicts) {
    let (id, verdict) = judge(subject, comparisons);
    verdicts.check(id, &[subject], verdict);
}

pub(super) fn check(scene: &Scene, verdicts: &mut Verdicts) {
    let (world, change) = (scene.world, scene.change);
    if !world.has(Feature::Counters) {
        return;
    }
    for node in change.nodes.iter().filter_map(|(name, _)| world.nodes.get(name)) {
        let (held, used) = (Held::on(world, node), &node.view.used);
        let mut cpus = Comparison::exact(Counter::Cpus, used.cpus, held.cpus);
        let shown = u128::from(used.cpus);
        let excused = |excuse| world.excuses_from(Id::MatchesJobs, excuse);
        // Two jobs may be on the same CPUs, and each of those is counted once.
        if held.resumed_beside_another
            && (1..held.cpus).contains(&shown)
            && excused(ResourceExcuse::ResumeSharesCpus)
            || shown > held.cpus
                && shown <= held.cpus + held.victims_cpus
                && excused(ResourceExcuse::VictimKeepsCpus)
        {
            (cpus.least, cpus.most) = (shown, shown);
        }
        let (subject, kinds) = (Subject::Node(node.view.node), [&node.view.capacity.gres, &used.gres]);
        let memory = Comparison::exact(Counter::Memory, used.memory.0, held.memory);
        if kinds.iter().all(|kinds| kinds.is_empty()) && !cpus.is_wrong() && !memory.is_wrong() {
            verdicts.check(Id::MatchesJobs, &[subject], Ok(()));
            continue;
        }
        let gres = kinds.into_iter().flat_map(|kinds| kinds.keys()).map(|kind| {
            let shown = used.gres.get(kind).copied().unwrap_or(0);
            Comparison::exact(
                Counter::Gres,
                shown,
                held.gres.as_ref().and_then(|held| held.get(kind)).copied().unwrap_or(0),
            )
        });
        report(subject, [cpus, memory].into_iter().chain(gres), verdicts);
    }
    for view in change.licenses.iter().filter_map(|name| world.licenses.get(name)) {
        let licenses =
            Comparison::exact(Counter::Licenses, view.used, world.holdings.license(view.license).counted);
        report(Subject::License(view.license), [licenses], verdicts);
    }
    check_scopes(scene, verdicts);
    check_complaints(scene, verdicts);
}

fn check_scopes(scene: &Scene, verdicts: &mut Verdicts) {
    let world = scene.world;
    let counted = LazyCell::new(|| counted_measures(world));
    for &scope in &scene.change.scopes {
        let compare = |measure: Measure, shown: u64| {
            let (bounds, count) = (world.counted(scope, measure), u128::from(shown));
            if measure != Measure::RunMinutes
                && measure.basic().is_some()
                && count != bounds.plain
                && (bounds.least..=bounds.most).contains(&count)
            {
                let is_among = |&id: &JobId| {
                    scope.qos.is_some_and(|qos| world.jobs[id].terms().several_qos.contains(&qos))
                };
                let excuse: Excuse = match () {
                    _ if count > bounds.plain => ResourceExcuse::LeavingJobCounted.into(),
                    _ if world.live.iter().any(is_among) => LimitExcuse::OneOfSeveralQos.into(),
                    _ => ResourceExcuse::PartitionQosSkipsAccrual.into(),
                };
                world.excuses_from(Id::MatchesJobs, excuse);
            }
            let least =
                if measure == Measure::RunMinutes { world.run_minutes_left(scope) } else { bounds.least };
            // A scope counts memory in mebibytes.
            let unit = if measure == Measure::Memory { 1 << 20 } else { 1 };
            let [least, most] = [least.min(bounds.most), bounds.most].map(|own| own * u128::from(unit));
            Comparison { what: measure.into(), shown: shown.saturating_mul(unit), least, most }
        };
        let subject = Subject::Scope(scope);
        let (id, verdict) = match world.usage.get(&scope) {
            Some(view) => judge(subject, view.used.iter().map(|(&m, &n)| compare(m, n))),
            // Any measure would have shown by the time that a job runs.
            None if counted.is_empty() => judge(subject, [compare(Measure::Jobs, 0)]),
            None => judge(subject, counted.iter().map(|&m| compare(m, 0))),
        };
        verdicts.check(id, &[subject], verdict);
    }
}

/// The measures that the target has shown for any scope. `submitted` is first, as it covers every job.
fn counted_measures(world: &World) -> Vec<Measure> {
    let is_shown = |measure: &Measure| world.usage.values().any(|view| view.used.contains_key(measure));
    let mut measures: Vec<Measure> = world.measures().filter(is_shown).collect();
    measures.sort_by_key(|&measure| measure != Measure::Submitted);
    measures
}

/// For a figure of which nothing is known but that it is about as large as what was `asked` for.
pub(super) fn check_for_wrap(
    subject: Subject,
    measure: Measure,
    asked: u64,
    shown: u64,
    verdicts: &mut Verdicts,
) {
    let unit = if measure == Measure::Memory { 1 << 20 } else { 1 };
    let comparison =
        Comparison::exact(measure.into(), shown.saturating_mul(unit), u128::from(asked) * u128::from(unit));
    if comparison.has_wrapped() {
        verdicts.check(Id::NoUnderflow, &[subject], comparison.failure(subject));
    }
}

pub(super) fn check_complaints(scene: &Scene, verdicts: &mut Verdicts) {
    let complain = |complaint: &Complaint| -> Verdict {
        fail!(
            Symptom::Complaint(complaint.kind.clone()),
            "no counter goes below zero",
            ("the scheduler reports: {}", complaint.text)
        )
    };
    let change = scene.change;
    for complaint in &change.complaints {
        let named = [complaint.node.map(Subject::Node), complaint.job.map(Subject::Job)];
        let mut subjects: Vec<Subject> = named.into_iter().flatten().collect();
        if complaint.node.is_none() {
            // Any of these may be the counter that is meant.
            subjects.extend(change.licenses.iter().copied().map(Subject::License));
            subjects.extend(change.scopes.iter().copied().map(Subject::Scope));
            subjects.extend(change.buffers.pools.iter().copied().map(Subject::Pool));
        }
        verdicts.check(Id::NoUnderflow, &subjects, complain(complaint));
    }
    for (job, _) in scene.jobs().filter(|(job, changed)| changed.stopped(job)) {
        verdicts.check(Id::NoUnderflow, &[job.subject()], Ok(()));
    }
}
