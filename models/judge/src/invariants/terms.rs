//! `state.reads-back`: a job's request reads back as it was submitted and updated, and its allocation stays
//! as it was given. A difference may be laid to `state.preserved`, `state.refusal` or `width.round-trip`.
//!
//! Jobs that are completing or over are not read: schedulers reuse their fields for what is left.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use super::reading::Reading;
use super::scene::Scene;
use super::verdicts::Verdicts;
use crate::catalog::{Field, Id, StateExcuse};
use crate::world::{apply_update, cpus_given, essence};
use crate::{Job, JobId, World};
use schedcheck_models::{
    Action, Bytes, Hostlist, JobState, JobView, Name, PartitionState, Resources, Roster, Seconds, Shape,
    Subject, Terms, Verb, those,
};

#[derive(Default)]
pub(super) struct Requests {
    /// By job.
    asked: Roster<Terms>,
    /// After a wrong reading a job is held to what it shows. This keeps what it should show, and the wrong values.
    misread: BTreeMap<JobId, (Terms, Vec<Field>)>,
    /// Partitions that were drained while they were among a job's several, and so may have dropped it.
    optional: BTreeSet<(JobId, Name)>,
}

impl Requests {
    /// As submitted and updated.
    pub fn asked(&self) -> &Roster<Terms> {
        &self.asked
    }

    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        for job in world.jobs.since(self.asked.next_id()) {
            self.asked.push(world.terms(&job.request));
        }
        for (job, changed) in scene.jobs() {
            let (asked, view) = (&mut self.asked[job.id], &job.view);
            for action in scene.done_to_job(job) {
                if let Action::Update(update) = action {
                    apply_update(asked, update);
                    self.misread.entry(job.id).and_modify(|(right, _)| apply_update(right, update));
                }
            }

            let is_drained = |name: &Name| {
                let before = scene.change.partitions.get(name).and_then(Option::as_ref);
                before
                    .into_iter()
                    .chain(world.partitions.get(name))
                    .any(|view| view.state == PartitionState::Drain)
            };
            if asked.partitions.len() > 1 && world.allows(StateExcuse::DrainedPartitionDropped) {
                self.optional
                    .extend(asked.partitions.iter().copied().filter(is_drained).map(|name| (job.id, name)));
                let is_dropped = |name: &Name| {
                    self.optional.contains(&(job.id, *name))
                        && !view.terms.partitions.contains(name)
                        && world.excuses(StateExcuse::DrainedPartitionDropped)
                };
                asked.partitions.retain(|name| !job.is(JobState::Pending) || !is_dropped(name));
            }
            let readable = job.shown && (view.state == JobState::Pending || view.state.is_active());
            if !readable || job.id >= scene.change.first_stranger || world.is_unsure(job.subject()) {
                continue;
            }
            let named = scene.rebuilt || scene.actions.iter().any(|action| action.job() == Some(job.name()));
            let before = changed.before.as_ref();
            if !named && before.map(essence) == Some(essence(view)) {
                continue;
            }
            let lasts = |name| {
                world.reservation(name).is_some_and(|view| view.users.contains(&asked.user))
                    && !world.is_unsure(Subject::Reservation(name))
            };
            if view.terms.reservation.is_none()
                && !asked.reservation.is_none_or(lasts)
                && world.excuses(StateExcuse::CutFromReservation)
            {
                asked.reservation = None;
            }
            let read = |terms: &Terms| {
                let mut reading = Reading::of(job.subject());
                read_terms(world, job, terms, &mut reading);
                reading
            };
            if self.misread.get(&job.id).is_some_and(|(right, _)| read(right).wrong_field().is_none())
                && let Some((right, fields)) = self.misread.remove(&job.id)
            {
                *asked = right;
                fields.into_iter().for_each(|field| verdicts.tainted.note_restored(job.subject(), field));
            }
            let mut reading = read(asked);
            if let Some(field) = reading.wrong_field() {
                self.misread.entry(job.id).or_insert_with(|| (asked.clone(), Vec::new())).1.push(field);
            }
            if let Some(before) = before.filter(|before| before.state.is_active() && !changed.stopped(job)) {
                read_run(before, view, &mut reading);
            }
            if !reading.report(scene, Id::ReadsBack, verdicts) {
                *asked = Terms::clone(&view.terms);
            }
        }
        for id in &world.departed {
            self.asked.remove(*id);
            self.misread.remove(id);
        }
    }
}

fn read_terms(world: &World, job: &Job, asked: &Terms, reading: &mut Reading) {
    let (shown, promises) = (job.terms(), &world.promises);
    reading.count(Field::NodeCount, asked.nodes.into(), shown.nodes.into());
    if job.request.has_shape() {
        read_shape(world, job, reading);
    }
    super::block::read_request(world, job, asked, reading);
    match asked.shape {
        Some(_) => reading.counts(Field::Gres, &asked.each.gres, &shown.each.gres),
        None => reading.resources(&asked.each, &shown.each, promises.memory_unit),
    }
    reading.counts(Field::Licenses, &asked.licenses, &shown.licenses);
    let is_made_so = || {
        let mut causes = those([
            (StateExcuse::ExclusiveByCluster, world.needs_whole_nodes(asked)),
            (StateExcuse::ExclusiveAfterUpdate, job.has_met(Verb::Update)),
            (StateExcuse::ExclusiveForBuffer, job.request.buffer.is_some()),
        ]);
        causes.any(|excuse| world.excuses_from(Id::ReadsBack, excuse))
    };
    if asked.exclusive || shown.exclusive && !is_made_so() {
        reading.same(Field::Exclusive, asked.exclusive, shown.exclusive);
    }
    let existing =
        |nodes: &Hostlist| nodes.iter().copied().filter(|&node| world.node(node).is_some()).collect();
    if (&asked.nodelist, &asked.exclude) != (&shown.nodelist, &shown.exclude) {
        reading.nodes(Field::RequiredNodes, &existing(&asked.nodelist), &existing(&shown.nodelist));
        reading.nodes(Field::ExcludedNodes, &existing(&asked.exclude), &existing(&shown.exclude));
    }

    let limit = asked.limit.round_up(promises.limit_unit);
    let is_cut = || {
        let needs_one = limit == Seconds::UNLIMITED && asked.deadline.is_some();
        asked.min_limit.is_some_and(|least| least <= shown.limit)
            && world.excuses(StateExcuse::CutToMinimumTime)
            || needs_one && world.excuses(StateExcuse::LimitForDeadline)
    };
    if !(shown.limit < limit && is_cut()) {
        reading.time(Field::TimeLimit, limit, shown.limit);
    }
    if let Some(least) = asked.min_limit.filter(|&least| least <= asked.limit) {
        let (least, shown) = (least.round_up(promises.limit_unit), shown.min_limit.unwrap_or_default());
        if least == shown
            || !(job.has_met(Verb::Update) && world.excuses(StateExcuse::MinimumTimeAfterUpdate))
        {
            reading.time(Field::MinimumTime, least, shown);
        }
    }
    if let Some(least) = shown.min_limit.filter(|&least| asked.min_limit.is_none() && least < shown.limit) {
        reading.differs(Field::MinimumTime, "none", least);
    }
    reading.time(Field::Deadline, asked.deadline.unwrap_or_default(), shown.deadline.unwrap_or_default());
    // A requeue sets an earliest start of its own.
    let waits_first_time = job.is(JobState::Pending) && job.view.restarts == 0 && !job.view.held;
    if let Some(begin) = job.begin.filter(|&begin| waits_first_time && begin > world.now) {
        let shown = job.view.begin.unwrap_or_default();
        let is_put_off =
            shown > begin && super::record::is_put_off_for_buffer(world, Id::ReadsBack, job, shown);
        reading.time(Field::BeginTime, begin, if is_put_off { begin } else { shown });
    }

    let exists = |name: &&Name| world.partitions.contains_key(name);
    let extra = shown.partitions.iter().any(|name| !asked.partitions.contains(name));
    let lost = asked.partitions.iter().filter(exists).any(|name| !shown.partitions.contains(name));
    if extra || lost && job.is(JobState::Pending) {
        reading.same(Field::Partitions, &asked.partitions, &shown.partitions);
    }
    reading.name(Field::User, Some(asked.user), Some(shown.user));
    reading.name(Field::Account, asked.account, shown.account);
    let sorted = |terms: &Terms| terms.several_qos.iter().copied().collect::<BTreeSet<_>>();
    if !shown.qos.is_some_and(|qos| asked.several_qos.contains(&qos)) {
        reading.name(Field::Qos, asked.qos, shown.qos);
    }
    if job.is(JobState::Pending) && job.view.restarts == 0 {
        reading.same(Field::Qos, sorted(asked), sorted(shown));
    }
    reading.name(Field::Reservation, asked.reservation, shown.reservation);
}

/// Only what the job asked for. Under a largest memory for each CPU, it may get more CPUs with less for each.
fn read_shape(world: &World, job: &Job, reading: &mut Reading) {
    fn read<T: PartialEq + Debug>(reading: &mut Reading, field: Field, asked: Option<T>, shown: Option<T>) {
        asked.into_iter().for_each(|asked| reading.same(field, Some(&asked), shown.as_ref()));
    }
    let (asked, shown) = (job.request.shape(), job.shown_shape.as_deref().cloned().unwrap_or_default());
    let size = |reading: &mut Reading, asked: Option<Bytes>, shown: Option<Bytes>| {
        let rounded = |size: Bytes| size.round_up(world.promises.memory_unit);
        asked.inspect(|&asked| {
            reading.size(Field::Memory, rounded(asked), rounded(shown.unwrap_or_default()))
        });
    };
    let wait = |wait: Option<Seconds>| wait.map(|wait| wait.round_up(world.promises.limit_unit));
    read(reading, Field::Tasks, asked.tasks, shown.tasks);
    read(reading, Field::Tasks, asked.tasks_per_node, shown.tasks_per_node);
    if world.cluster.partitions.iter().all(|own| own.max_memory_per_cpu.is_none())
        && !world.has_lost_a_partition()
    {
        read(reading, Field::Cpus, asked.cpus_per_task, shown.cpus_per_task);
        size(reading, asked.memory_per_cpu, shown.memory_per_cpu);
    }
    size(reading, asked.memory, shown.memory);
    size(reading, asked.memory_per_gpu, shown.memory_per_gpu);
    read(reading, Field::Gpus, asked.gpus, shown.gpus);
    read(reading, Field::Gpus, asked.gpus_per_node, shown.gpus_per_node);
    read(reading, Field::Gpus, asked.gpus_per_task, shown.gpus_per_task);
    read(reading, Field::Binding, asked.enforce_binding.then_some(true), Some(shown.enforce_binding));
    let text = |shape: &Shape| shape.constraint.as_ref().map(ToString::to_string);
    read(reading, Field::Constraint, text(&asked), text(&shown));
    read(reading, Field::Switches, asked.switches, shown.switches);
    read(reading, Field::Switches, wait(asked.switch_wait), wait(shown.switch_wait));
}

fn read_run(before: &JobView, view: &JobView, reading: &mut Reading) {
    reading.nodes(Field::Nodes, &before.nodes.names, &view.nodes.names);
    reading.time(Field::Start, before.start.unwrap_or_default(), view.start.unwrap_or_default());
    reading.count(Field::RestartCount, before.restarts.into(), view.restarts.into());
    if before.shares != view.shares {
        let by_node = |view: &JobView| -> std::collections::BTreeMap<Name, Resources> {
            let shares = view.shares.iter();
            shares.flat_map(|share| share.nodes.iter().map(|&node| (node, share.each.clone()))).collect()
        };
        let (before, after) = (by_node(before), by_node(view));
        for (node, given) in &before {
            reading.resources(given, after.get(node).unwrap_or(&Resources::default()), Bytes(1));
        }
    }
    if before.spare_cpus != view.spare_cpus && before.state.is_active() && view.state.is_active() {
        reading.same(Field::Cpus, cpus_given(before), cpus_given(view));
    }
}
