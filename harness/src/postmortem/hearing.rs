//! Gives the judge the history, a moment at a time.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_judge::{Checks, Judge, Moment, Tally};
use schedcheck_models::{
    Action, Gone, Hostlist, Name, NodeSetView, NodeState, NodeView, Observation, PartitionView, Reply,
    Resources, Seconds,
};

use super::books;
use super::dates::SLACK;
use super::deeds::Deed;
use super::night::Night;
use super::read::Progress;
use super::session::{Hearing, Session};
use crate::interrupt;

/// With more changes than this, those of one minute make one moment.
const FEW_CHANGES: usize = 100_000;
/// The judge also looks at each minute while there are jobs, or more seldom if that would take more looks than this.
const MOST_LOOKS: u64 = 50_000;
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Deed(u32),
    Job(u32),
    Node(Name),
    ReservationEnds(Name),
    Snapshot,
    /// The records have every job from here on.
    Whole,
    /// The database is about to be read.
    Reading,
}

fn changes(night: &Night) -> Vec<(Seconds, Change)> {
    let mut all = Vec::new();
    for (&(time, ref deed), place) in night.deeds.iter().zip(0..) {
        all.push((time, Change::Deed(place)));
        if let Deed::Reserved(view) = deed {
            all.push((view.end.max(time + Seconds(1)), Change::ReservationEnds(view.reservation)));
        }
    }
    for (job, place) in night.records.jobs.iter().zip(0..) {
        all.extend(job.changes().map(|time| (time, Change::Job(place))));
    }
    for (&node, outages) in &night.service.outages {
        all.extend(
            outages
                .iter()
                .flat_map(|own| [own.period.start, own.period.end])
                .map(|time| (time, Change::Node(node))),
        );
    }
    all.extend(night.records.snapshots.iter().map(|&time| (time, Change::Snapshot)));
    all.extend([(night.whole_from, Change::Whole), (night.cover.collected - SLACK, Change::Reading)]);
    all.retain(|(time, _)| (night.period.start..=night.period.end).contains(time));
    all.sort_unstable();
    all.dedup();
    all
}

impl Session<'_> {
    fn node(&self, node: Name, time: Seconds) -> NodeView {
        let is_down = self.night.service.is_down(node, time);
        NodeView {
            node,
            state: if is_down == Some(true) { NodeState::Down } else { NodeState::Idle },
            drain: is_down == Some(false),
            capacity: self.capacities[&node].clone(),
            ..NodeView::default()
        }
    }

    fn begin(&mut self) {
        let (cluster, now) = (&self.night.ground.cluster, self.night.period.start - Seconds(1));
        let all: Hostlist = cluster.node_names().collect();
        let partitions = cluster.partitions.iter().map(|own| PartitionView {
            partition: own.name,
            nodes: NodeSetView { names: own.nodes.clone().unwrap_or(all.clone()), ..NodeSetView::default() },
            tier: own.tier,
            max_time: Seconds::UNLIMITED,
            state: own.state,
        });
        let nodes = all.iter().map(|&node| self.node(node, now)).collect();
        let observation =
            Observation { now, nodes, partitions: partitions.collect(), ..Observation::default() };
        self.judge.observe_records(Moment { actions: &[], replies: &[], observation }, false);
    }

    fn moment(&mut self, now: Seconds, changes: &[(Seconds, Change)]) {
        let night = self.night;
        let (mut actions, mut fatal, mut shows_plan, mut is_reading) = (Vec::new(), Vec::new(), false, false);
        let (mut observation, mut gone) = (Observation { now, ..Observation::default() }, Gone::default());
        let (mut jobs, mut reserved) = (Vec::new(), BTreeMap::new());
        for &(time, change) in changes {
            match change {
                Change::Job(place) => jobs.push(place as usize),
                Change::Node(node) => observation.nodes.push(self.node(node, now)),
                Change::ReservationEnds(name) => {
                    let latest = reserved
                        .get(&name)
                        .copied()
                        .unwrap_or(self.judge.world().reservations().find(|own| own.reservation == name));
                    if latest.is_some_and(|view| view.end <= time) {
                        reserved.insert(name, None);
                    }
                }
                Change::Snapshot => shows_plan = true,
                Change::Whole | Change::Reading => is_reading |= change == Change::Reading,
                Change::Deed(place) => match &night.deeds[place as usize].1 {
                    Deed::Act(action) => actions.push(action.clone()),
                    Deed::PartitionUpdated(word) => self.options.extend(word),
                    Deed::Reserved(view) => _ = reserved.insert(view.reservation, Some(&**view)),
                    Deed::Unreserved(name) => _ = reserved.insert(*name, None),
                    Deed::Complaint(complaint) => observation.complaints.push((**complaint).clone()),
                    Deed::Fatal { kind, text } => fatal.push((kind, text)),
                },
            }
        }
        for (name, view) in reserved {
            view.map_or_else(
                || gone.reservations.push(name),
                |view| observation.reservations.push(view.clone()),
            );
        }
        let is_opaque = |&(_, change): &(Seconds, Change)| match change {
            Change::Deed(place) => night.is_opaque(&night.deeds[place as usize]),
            change => change == Change::Whole,
        };
        if changes.iter().any(is_opaque) {
            self.judge.lose_track();
        }
        jobs.sort_unstable();
        jobs.dedup();
        let (mut submissions, mut left) = (Vec::new(), Vec::new());
        for place in jobs {
            let job = &night.records.jobs[place];
            match night.view(job, now) {
                Some(view) => {
                    submissions
                        .extend(self.live.insert(place).then(|| Action::Submit(Box::new(job.request()))));
                    observation.jobs.push(view);
                }
                None if self.live.remove(&place) => {
                    gone.jobs.push(job.name);
                    left.push(place);
                }
                None => {}
            }
        }
        submissions.append(&mut actions);
        let (actions, replies) = (&submissions, &vec![Reply::Accepted; submissions.len()]);
        observation.gone = Some(gone);
        let violations = self.judge.observe_records(Moment { actions, replies, observation }, shows_plan);
        self.hearing.moments += 1;
        self.weigh(violations);
        for (kind, text) in fatal {
            let death = self.judge.died(&[], kind, text);
            self.weigh(death);
        }
        left.retain(|_| now <= night.cover.collected - SLACK);
        left.extend(self.live.iter().filter(|_| is_reading));
        left.into_iter().for_each(|place| books::audit_job(self, place, now));
    }
}

pub(crate) fn hear(night: &Night, checks: &Checks, progress: Progress) -> Hearing {
    let cluster = &night.ground.cluster;
    let judge = Judge::new(cluster.clone(), night.ground.promises.clone(), &night.declared())
        .with_checks(checks)
        .with_gaps();
    let groups =
        cluster.nodes.iter().map(|group| (group, Resources { cpus: group.cpus, ..group.capacity() }));
    let capacities =
        groups.flat_map(|(group, size)| group.names.iter().map(move |&node| (node, size.clone()))).collect();
    let hearing = Hearing {
        findings: Vec::new(),
        doubts: Vec::new(),
        unsettled: BTreeMap::new(),
        tally: Tally::default(),
        moments: 0,
        failure: None,
    };
    let mut session =
        Session { night, judge, live: BTreeSet::new(), capacities, options: BTreeSet::new(), hearing };
    session.begin();
    let all = changes(night);
    let grain = if all.len() > FEW_CHANGES { 60 } else { 1 };
    let look = Seconds((night.period.length().0 / MOST_LOOKS).max(1).next_multiple_of(60));
    let (mut ahead, mut now) = (&all[..], night.period.start - Seconds(1));
    while now < night.period.end && !interrupt::is_requested() && session.judge.check_failure().is_none() {
        let next =
            ahead.first().map_or(night.period.end, |(time, _)| Seconds(time.0.next_multiple_of(grain)));
        let next = if session.live.is_empty() {
            next
        } else {
            next.min(Seconds((now.0 + 1).next_multiple_of(look.0)))
        };
        // A snapshot and a reading show the cluster as it is at their own second.
        let exact = ahead
            .iter()
            .take_while(|(time, _)| *time < next)
            .find(|(_, own)| matches!(own, Change::Snapshot | Change::Reading));
        let next = exact.map_or(next, |(time, _)| *time).min(night.period.end);
        let (due, later) = ahead.split_at(ahead.partition_point(|(time, _)| *time <= next));
        session.moment(next, due);
        progress((next - now).0);
        (ahead, now) = (later, next);
    }
    books::close(&mut session);
    let failure = session.judge.check_failure().map(String::from);
    Hearing { tally: session.judge.tally(), failure, ..session.hearing }
}
