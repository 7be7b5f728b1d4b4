//! What Grid Engine shows, as views.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;

use schedcheck_models::{
    Hostlist, JobState, JobView, LicenseView, Name, NodeSetView, NodeState, NodeView, Observation,
    PartitionState, PartitionView, Resources, Seconds, Share,
};
use schedcheck_sandbox::namespaces::path;

use super::{Live, Object, Tracked};
use crate::Outcome;
use crate::config::EXCLUSIVE;
use crate::names::{self, HOST, LICENSE, QUEUE, Task, since_zero};
use crate::read::files::{self, Run};
use crate::read::jobs::{self, Job, resources};
use crate::read::queues::{self, Host, Listed, Queues};
use crate::read::{amount, items, objects};

pub(super) fn node_set(names: impl IntoIterator<Item = Name>) -> NodeSetView {
    NodeSetView { names: names.into_iter().collect(), ..NodeSetView::default() }
}

/// The consumables of a host, each with its total.
fn totals(host: &Object) -> impl Iterator<Item = (&str, i128)> {
    let values = host.get("complex_values").into_iter().flat_map(|values| items(values));
    values.filter_map(|item| item.split_once('=')).filter_map(|(name, total)| Some((name, amount(total)?)))
}

/// More than the total being free shows as a huge count.
fn used(host: &Host, (complex, total): (&str, i128)) -> u64 {
    (total - host.free.get(complex).unwrap_or(&total)) as u64
}

fn partition(queue: &Object) -> Option<PartitionView> {
    Some(PartitionView {
        partition: QUEUE.read(queue.get("qname")?)?,
        nodes: node_set(items(queue.get("hostlist")?).filter_map(|host| HOST.read(host))),
        tier: 0,
        max_time: names::read_length(queue.get("h_rt")?)?,
        state: if queue.get("slots")? == "0" { PartitionState::Down } else { PartitionState::Up },
    })
}

fn node(name: Name, object: &Object, host: &Host, jobs: &[JobView]) -> NodeView {
    let capacity = resources(totals(object).map(|(complex, total)| (complex, total as u64)));
    let mut used = resources(totals(object).map(|own| (own.0, used(host, own))));
    // An exclusive job keeps all CPUs from others.
    if host.free.get(EXCLUSIVE) == Some(&0) {
        used.cpus = used.cpus.max(capacity.cpus);
    }
    let shares = |state| {
        let shares = jobs.iter().filter(move |job| job.state == state).flat_map(|job| &job.shares);
        shares.filter(|share| share.nodes.contains(&name))
    };
    // Grid Engine has no word for how busy a host is.
    let state = match shares(JobState::Running).map(|share| share.each.cpus).sum() {
        _ if host.states.iter().any(|state| state.contains('u')) => NodeState::Down,
        0 => NodeState::Idle,
        cpus if cpus < capacity.cpus => NodeState::Mixed,
        _ => NodeState::Allocated,
    };
    NodeView {
        node: name,
        state,
        drain: host.states.iter().any(|state| state.contains(['d', 'E'])),
        completing: shares(JobState::Completing).next().is_some(),
        capacity,
        used,
        ..NodeView::default()
    }
}

/// By urgency, then by the time of submission, and then by number.
fn priority(listed: &Listed, job: &Job, Task(number, _): Task, jobs: &BTreeMap<u32, Job>) -> u64 {
    let before = |&(&other, its): &(&u32, &Job)| (its.submitted, other) < (job.submitted, number);
    (listed.urgency.min(u32::MAX.into()) << 20) + (1 << 20) - 1 - jobs.iter().filter(before).count() as u64
}

impl Tracked {
    /// For a task that is no longer listed. One that left no trace of its end stays out of sight.
    fn ended(&mut self, last: JobView, now: Seconds) -> Option<JobView> {
        let run = self.last_run.take();
        let (state, exit) = match run {
            _ if last.state.has_ended() => return Some(last),
            Some(Run { failed: Run::LIMIT_ENFORCED, .. }) if !self.is_deleted => (JobState::Timeout, None),
            _ if self.is_deleted => (JobState::Cancelled, None),
            Some(Run { failed: 0, exit: 0, .. }) => (JobState::Completed, Some(0)),
            Some(Run { failed: 0, exit, .. }) => (JobState::Failed, exit.try_into().ok()),
            Some(_) => (JobState::Failed, None),
            None => return None,
        };
        let has_run = last.state.is_on_nodes();
        Some(JobView {
            job: last.job,
            state,
            exit,
            restarts: last.restarts,
            terms: last.terms,
            start: last.start.filter(|_| has_run).or(run.and_then(|run| run.start)),
            end: run.and_then(|run| run.end).or(Some(now)),
            ..JobView::default()
        })
    }
}

impl Live {
    pub fn observe(&mut self) -> Outcome<Observation> {
        let (hosts, queues) = self.objects.take().map_or_else(|| self.read_objects(), Ok)?;
        let listing = Queues::read(&self.read_xml(&queues::COMMAND)?);
        self.jobs = if listing.tasks.is_empty() {
            BTreeMap::new()
        } else {
            jobs::read(&self.read_xml(&jobs::COMMAND)?)
        };
        self.read_accounting();
        self.cell.read_log()?;

        let by_name: BTreeMap<Name, &Object> =
            hosts.iter().filter_map(|host| Some((HOST.read(host.get("hostname")?)?, host))).collect();
        let cpus = |name| {
            let host = by_name.get(&name).into_iter().flat_map(|host| totals(host));
            resources(host.map(|(complex, total)| (complex, total as u64))).cpus
        };
        let jobs = self.job_views(&listing, cpus)?;
        let nodes = by_name
            .iter()
            .filter_map(|(&name, object)| Some(node(name, object, listing.hosts.get(&name)?, &jobs)));
        let license = |own @ (complex, total): (&str, i128)| {
            let used = listing.hosts.values().next().map_or(0, |host| used(host, own));
            Some(LicenseView { license: LICENSE.read(complex)?, total: total as u64, used })
        };
        let observation = Observation {
            now: since_zero(self.cell.now()),
            nodes: nodes.collect(),
            jobs,
            partitions: queues.iter().filter_map(partition).collect(),
            reservations: self.read_reservations()?,
            usage: self.read_usage()?,
            licenses: hosts.iter().flat_map(totals).filter_map(license).collect(),
            ..Observation::default()
        };
        self.objects = Some((hosts, queues));
        Ok(observation)
    }

    /// For jobs that may end before the next observation, as Grid Engine then forgets what they asked for.
    pub(super) fn note_new_tasks(&mut self) -> Outcome {
        if self.tasks.values().any(|task| task.view.is_none()) {
            let jobs = jobs::read(&self.read_xml(&jobs::COMMAND)?);
            for (&job, task) in self.tasks.iter_mut().filter(|(_, task)| task.view.is_none()) {
                let terms = jobs.get(&task.id.0).map(|own| Arc::new(own.terms.clone()));
                task.view = terms.map(|terms| JobView { job, terms, ..JobView::default() });
            }
        }
        Ok(())
    }

    fn read_objects(&mut self) -> Outcome<(Vec<Object>, Vec<Object>)> {
        let mut words = vec!["qconf".to_string(), "-se".into(), "global".into()];
        words.extend(self.cluster.node_names().flat_map(|name| ["-se".into(), HOST.spell(name)]));
        let hosts = objects(&self.read(&Vec::from_iter(words.iter().map(String::as_str)))?, "hostname");
        Ok((hosts, objects(&self.read(&["qconf", "-sq", "*"])?, "qname")))
    }

    fn read_accounting(&mut self) {
        let text = fs::read_to_string(path("default/common/accounting")).unwrap_or_default();
        let news = text.get(std::mem::replace(&mut self.accounted, text.len())..).unwrap_or_default();
        let runs: BTreeMap<Task, Run> = files::runs(news).collect();
        self.tasks
            .values_mut()
            .for_each(|task| task.last_run = runs.get(&task.id).copied().or(task.last_run));
    }

    /// The tasks that a person holds. The letter `h` also stands for a dependency.
    fn held_tasks(&mut self, listing: &Queues) -> Outcome<BTreeSet<Task>> {
        let marked = listing.tasks.iter().filter(|(_, listed)| listed.state.contains('h')).map(|(&id, _)| id);
        if self.jobs.values().any(|job| job.is_dependent) {
            let held = Queues::read(&self.read_xml(&["qstat", "-xml", "-u", "*", "-g", "d", "-s", "hu"])?);
            return Ok(held.tasks.into_keys().collect());
        }
        Ok(marked.collect())
    }

    fn job_views(&mut self, listing: &Queues, cpus_of: impl Fn(Name) -> u64) -> Outcome<Vec<JobView>> {
        let (now, held) = (since_zero(self.cell.now()), self.held_tasks(listing)?);
        let schedule = path("default/common/schedule");
        let passes = fs::read_to_string(&schedule).unwrap_or_default();
        self.cell.note(files::last_pass(&passes));
        let plans = files::plans(&passes);
        _ = fs::remove_file(schedule);
        let mut tasks = std::mem::take(&mut self.tasks);
        for (&name, task) in &mut tasks {
            let last = task.view.take();
            let Some((listed, job)) = listing.tasks.get(&task.id).zip(self.jobs.get(&task.id.0)) else {
                task.view = last.and_then(|last| task.ended(last, now));
                continue;
            };
            let (mut view, mut terms) = (JobView { job: name, ..JobView::default() }, job.terms.clone());
            view.priority = priority(listed, job, task.id, &self.jobs);
            if listed.slots.is_empty() {
                view.held = held.contains(&task.id) || listed.state.contains('E');
                view.begin = job.begin;
                if let Some((start, hosts)) = plans.get(&task.id) {
                    (view.start, view.planned) = (Some(*start), hosts.iter().copied().collect());
                }
            } else {
                view.state = match self.pipes("epilog", task.id).first() {
                    Some(_) => JobState::Completing,
                    None if listed.state.contains(['s', 'S', 'T']) => JobState::Suspended,
                    None => JobState::Running,
                };
                view.start = listed.start;
                view.end = listed.start.map(|start| start + terms.limit).filter(|_| view.state.is_active());
                view.nodes = node_set(listed.slots.iter().map(|&(_, host)| host));
                let share = |&(_, host): &(Name, Name)| {
                    let cpus = if terms.exclusive { cpus_of(host) } else { terms.each.cpus };
                    let each = Resources { cpus, ..terms.each.clone() };
                    Share { nodes: Hostlist::from_iter([host]), each, ..Share::default() }
                };
                view.shares = listed.slots.iter().map(share).collect();
                terms.partitions =
                    Vec::from_iter(BTreeSet::from_iter(listed.slots.iter().map(|&(queue, _)| queue)));
            }
            view.terms = Arc::new(terms);
            if let Some(last) = last {
                let has_left =
                    last.state.is_on_nodes() && (listed.slots.is_empty() || last.start != view.start);
                view.restarts = last.restarts + u32::from(has_left);
            }
            // Its last record may come while the scheduler has yet to remove it.
            task.last_run.take_if(|run| listed.slots.is_empty() || run.end < listed.start);
            task.view = Some(view);
        }
        self.tasks = tasks;
        Ok(self.tasks.values().filter_map(|task| task.view.clone()).collect())
    }
}
