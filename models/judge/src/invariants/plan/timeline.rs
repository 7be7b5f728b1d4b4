//! What a plan may keep for the higher waiting jobs, and the first start of another job that surely avoids it all.

use std::cell::OnceCell;
use std::cmp::Reverse;

use super::prospects::{is_barred, limits_let_it_keep, may_use, soonest};
use super::standing::DEPTH;
use super::witness::{Need, has_licenses_now, has_space};
use crate::catalog::PlanExcuse;
use crate::world::{Node, switch_wait};
use crate::{Job, JobId, World};
use schedcheck_models::{Feature, Hostlist, JobView, Name, NameSet, ReservationView, Seconds, Terms};

/// The rules that try node after node apply up to this many.
const MOST_NODES: usize = 128;

pub(super) fn is_searchable(world: &World) -> bool {
    world.nodes.len() <= MOST_NODES && world.machine.is_none()
}

/// A start must stay this far from whatever else has its nodes.
fn margin(world: &World) -> Seconds {
    world.patience() + world.patience()
}

/// The most that a plan may keep for one waiting job.
#[derive(Clone, Copy)]
pub(super) struct Keep<'a> {
    pub job: &'a Job,
    pub from: Seconds,
    until: Seconds,
    /// Absent: any that the job could use.
    nodes: Option<&'a Hostlist>,
}

impl<'a> Keep<'a> {
    /// The plan that the view shows, if it is sure to be the job's only one.
    pub fn shown(world: &World, job: &'a Job, view: &'a JobView) -> Option<Keep<'a>> {
        let shares_record = job.request.array.is_some() && world.allows(PlanExcuse::TasksShareARecord);
        let is_whole = !view.planned.is_empty()
            && view.terms.partitions.len() == 1
            && view.terms.several_qos.is_empty()
            && switch_wait(&view.terms).is_none()
            && !shares_record
            && job.request.buffer.is_none();
        let from = view.start.filter(|_| is_whole)?;
        Some(Keep { job, from, until: from.max(world.now) + view.terms.limit, nodes: Some(&view.planned) })
    }

    /// Any node that the job could use, from the soonest time at which it could start.
    pub fn at_most(world: &World, job: &'a Job, gone: &dyn Fn(&Job) -> bool) -> Option<Keep<'a>> {
        Some(Keep { job, from: soonest(world, job, gone)?, until: Seconds::UNLIMITED, nodes: None })
    }

    /// Absent if the job cannot use any nodes, whatever it shows.
    pub fn of(world: &World, job: &'a Job) -> Option<Keep<'a>> {
        Keeper::of(world, job)?.keep(world)
    }

    /// Whether it is too near in time to a run of these terms.
    fn meets(&self, world: &World, terms: &Terms, start: Seconds) -> bool {
        self.from <= start + terms.limit + margin(world) && start < self.until + margin(world)
    }

    pub fn has_node(&self, world: &World, node: &Node) -> bool {
        match self.nodes {
            Some(nodes) => nodes.contains(&node.view.node),
            None => may_use(world, self.job.terms(), node),
        }
    }

    pub fn has_license_of(&self, terms: &Terms) -> bool {
        terms.licenses.keys().any(|name| self.job.terms().licenses.contains_key(name))
    }
}

/// A waiting job for which a plan may keep something. What that is at most takes long to find, and is seldom needed.
pub(super) struct Keeper<'a> {
    job: &'a Job,
    pub shown: Option<Keep<'a>>,
    at_most: OnceCell<Option<Keep<'a>>>,
}

impl<'a> Keeper<'a> {
    pub fn of(world: &World, job: &'a Job) -> Option<Keeper<'a>> {
        let may_keep = !is_barred(world, job) && limits_let_it_keep(world, job);
        may_keep.then(|| Keeper { job, shown: Keep::shown(world, job, &job.view), at_most: OnceCell::new() })
    }

    pub fn keep(&self, world: &World) -> Option<Keep<'a>> {
        self.shown.or_else(|| *self.at_most.get_or_init(|| Keep::at_most(world, self.job, &|_| false)))
    }
}

/// The shown plan of the job at the head of the queue.
pub(super) struct Lead<'a> {
    keep: Keep<'a>,
    /// How many nodes outside it have a free CPU now.
    spare: OnceCell<usize>,
}

impl<'a> Lead<'a> {
    pub fn of(world: &World, job: &'a Job) -> Option<Lead<'a>> {
        Some(Lead { keep: Keeper::of(world, job)?.shown?, spare: OnceCell::new() })
    }

    pub fn job(&self) -> &'a Job {
        self.keep.job
    }

    /// Whether the mere count of nodes shows that a rival cannot start now.
    pub fn shuts_out(&self, world: &World, terms: &Terms) -> bool {
        let count_spare = || {
            let open = world.rooms.iter().filter(|(room, _)| room.free.cpus > 0);
            let planned = self.keep.nodes.iter().flat_map(|nodes| nodes.iter());
            let kept = planned.filter(|name| {
                world.nodes.get(name).and_then(Node::room).is_some_and(|room| room.free.cpus > 0)
            });
            open.map(|(_, &count)| count as usize)
                .sum::<usize>()
                .saturating_sub(kept.copied().collect::<NameSet>().len())
        };
        lacking_nodes(world, terms) > 0
            || terms.shape.is_none()
                && self.keep.meets(world, terms, world.now)
                && *self.spare.get_or_init(count_spare) < terms.nodes as usize
    }
}

/// How many more nodes the job needs, at the least, than have space for it now.
pub(super) fn lacking_nodes(world: &World, terms: &Terms) -> usize {
    let open = world.rooms.iter().filter(|(room, _)| has_space(world, terms, room, false));
    let needed = if terms.shape.is_some() { 0 } else { terms.nodes as usize };
    needed.saturating_sub(open.map(|(_, &count)| count as usize).sum())
}

/// No start of the job can come sooner, by the mere count of nodes. Absent if there will never be enough.
fn enough_nodes_from(world: &World, terms: &Terms) -> Option<Seconds> {
    let mut lacking = lacking_nodes(world, terms);
    if lacking == 0 {
        return Some(world.now);
    }
    let is_enough = |&&(_, id): &&(Seconds, JobId)| {
        lacking = lacking.saturating_sub(world.jobs[id].view.occupied().len());
        lacking == 0
    };
    world.running.iter().find(is_enough).map(|&(end, _)| end)
}

/// The waiting jobs that may go before this one, itself among them. Absent if there are too many to look at.
pub(super) fn not_behind<'a>(
    world: &'a World,
    job: &Job,
) -> Option<impl Iterator<Item = &'a Job> + Clone + use<'a>> {
    let worst = world.worst_rank(&job.view);
    let before = world.queue.iter().take_while(move |(Reverse(rank), _)| *rank >= worst);
    (world.queue.len() <= DEPTH || before.clone().nth(DEPTH).is_none())
        .then(|| before.map(|&(_, id)| &world.jobs[id]))
}

/// A waiting job among the running ones, the reservations, and what is kept for others.
pub(super) struct Timeline<'a> {
    pub world: &'a World,
    pub job: &'a Job,
    pub keeps: &'a [Keep<'a>],
}

impl Timeline<'_> {
    fn is_unreserved(&self, node: &Node, from: Seconds, until: Seconds) -> bool {
        let (world, names) = (self.world, &node.memberships.reservations);
        let mut reserved = names.iter().filter_map(|&name| world.reservation(name));
        let has_begun = |view: &ReservationView| view.start + world.resolution() <= from;
        match self.job.terms().reservation {
            None => reserved.all(|view| {
                view.period().is_none() && (view.start > until || view.end + margin(world) <= from)
            }),
            Some(own) => *names == [own] && reserved.all(|view| has_begun(view) && until < view.end),
        }
    }

    fn has_licenses(&self, time: Seconds) -> bool {
        let (world, terms) = (self.world, self.job.terms());
        let ended =
            || world.running.iter().take_while(|&&(end, _)| end <= time).map(|&(_, id)| &world.jobs[id]);
        let is_free = |(name, &count): (&Name, &u64)| {
            let freed: u128 =
                ended().filter_map(|job| job.terms().licenses.get(name)).map(|&own| u128::from(own)).sum();
            let total = world.cluster.licenses.get(name).copied().unwrap_or(0);
            world.holdings.license(*name).at_most + u128::from(count) <= u128::from(total) + freed
        };
        has_licenses_now(world, terms)
            || time > world.now && world.promises.plans_licenses && terms.licenses.iter().all(is_free)
    }

    /// Now, only what is free counts. For any later time, jobs that are completing or at their limits are gone.
    fn fits_at(&self, partition: Name, time: Seconds) -> bool {
        let (world, terms, is_now) = (self.world, self.job.terms(), time == self.world.now);
        let until = time + terms.limit + margin(world);
        let in_the_way = || self.keeps.iter().filter(|keep| keep.meets(world, terms, time));
        let room_of = |node: &Node| {
            if is_now && !has_space(world, terms, node.room()?, false) {
                return None;
            }
            let is_open = (node.memberships.partitions.contains(&partition)
                || !world.has(Feature::Partitions))
                && world.offers_room(node);
            let room = is_open.then(|| world.room_beside(node, |other| is_now || other.limit_ends() > time));
            room.filter(|room| {
                has_space(world, terms, room, false)
                    && !(is_now && room.completing)
                    && self.is_unreserved(node, time, until)
                    && !in_the_way().any(|keep| keep.has_node(world, node))
            })
        };
        terms.deadline.is_none_or(|deadline| until <= deadline)
            && !in_the_way().any(|keep| keep.has_license_of(terms))
            && Need::new(world, terms, partition).is_met_in(room_of)
            && self.has_licenses(time)
    }

    /// A job's plan in one of its partitions may be in its own way in another that shares nodes.
    fn has_room_at(&self, time: Seconds) -> bool {
        let partitions = &self.job.terms().partitions;
        let is_shared = |node: &Node| {
            partitions.iter().filter(|own| node.memberships.partitions.contains(own)).count() > 1
        };
        let mut fitting = partitions.iter().map(|&own| self.fits_at(own, time));
        let has_room = match partitions.len() > 1 && self.world.nodes.values().any(is_shared) {
            true => fitting.all(|fits| fits),
            false => fitting.any(|fits| fits),
        };
        has_room && Need::each(self.world, self.job.terms()).all(|need| need.is_coherent())
    }

    pub fn has_room_now(&self) -> bool {
        self.has_room_at(self.world.now)
    }

    /// The first start after now, if there is one before `end`.
    pub fn first_room(&self, end: Seconds) -> Option<Seconds> {
        let (world, margin) = (self.world, margin(self.world));
        let next = world.now + Seconds(1);
        let soonest = enough_nodes_from(world, self.job.terms()).filter(|&time| time < end)?.max(next);
        let runs = world.running.iter().map(|&(end, _)| end);
        let plans = self.keeps.iter().map(|keep| keep.until + margin);
        let reserved =
            world.reservations().flat_map(|view| [view.start + world.resolution(), view.end + margin]);
        let all = runs.chain(plans).chain(reserved).chain([next]);
        let mut times: Vec<Seconds> = all.filter(|time| (soonest..end).contains(time)).collect();
        times.sort_unstable();
        times.dedup();
        times.into_iter().find(|&time| self.has_room_at(time))
    }
}
