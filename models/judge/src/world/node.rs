//! One node: the jobs on it, and the room that they leave for another.

use std::cmp::Ordering;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use smallvec::SmallVec;

use super::{Build, Change, Job, JobId, World};
use schedcheck_models::{Counts, JobState, JobView, Name, NameMap, NameSet, NodeView, Resources};

pub(crate) struct Node {
    pub view: NodeView,
    pub tenants: SmallVec<[Tenant; 1]>,
    pub memberships: Rc<Memberships>,
    room: Option<Room>,
    pub(super) touched: u64,
}

/// A job that runs, is suspended or is completing on a node.
pub(crate) struct Tenant {
    pub job: JobId,
    pub given: Resources,
    /// It has the node to itself.
    pub whole: bool,
    /// The target shows no shares, and the job's shape lets it have more than `given`.
    pub is_vague: bool,
    /// Only its health check keeps it here.
    pub is_cleaning: bool,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Memberships {
    pub partitions: Vec<Name>,
    pub reservations: Vec<Name>,
    pub build: Rc<Build>,
}

impl Ord for Memberships {
    /// Nodes that are alike mostly share one value.
    fn cmp(&self, other: &Memberships) -> Ordering {
        if std::ptr::eq(self, other) {
            return Ordering::Equal;
        }
        (&self.partitions, &self.reservations, &self.build).cmp(&(
            &other.partitions,
            &other.reservations,
            &other.build,
        ))
    }
}

impl PartialOrd for Memberships {
    fn partial_cmp(&self, other: &Memberships) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// What a node certainly has to offer. Nodes with equal rooms are interchangeable.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Room {
    pub free: Resources,
    pub empty: bool,
    /// The room is there only once an epilog has ended.
    pub completing: bool,
    pub memberships: Rc<Memberships>,
}

impl Node {
    pub(super) fn new(view: NodeView, memberships: Rc<Memberships>, touched: u64) -> Node {
        Node { view, tenants: SmallVec::new(), memberships, room: None, touched }
    }

    /// Beside every running job. Absent unless it [offers room](World::offers_room).
    pub fn room(&self) -> Option<&Room> {
        self.room.as_ref()
    }

    pub fn build(&self) -> &Build {
        &self.memberships.build
    }
}

/// Some nodes that all had one room and now have another.
#[derive(Default)]
struct Shift {
    from: Option<Room>,
    to: Option<Room>,
    nodes: u32,
}

#[inline(never)]
fn take_away(free: &mut Counts, given: &Counts) {
    for (kind, count) in free.iter_mut() {
        *count = count.saturating_sub(given.get(kind).copied().unwrap_or(0));
    }
}

impl World {
    /// The room that is left beside the running jobs that `stay`.
    #[inline(always)]
    pub(crate) fn room_beside(&self, node: &Node, stay: impl Fn(&Job) -> bool) -> Room {
        let mut room = Room {
            free: node.view.capacity.clone(),
            empty: true,
            completing: node.view.completing,
            memberships: node.memberships.clone(),
        };
        for tenant in &node.tenants {
            let job = &self.jobs[tenant.job];
            room.completing |= job.is(JobState::Completing);
            if job.is(JobState::Running) && stay(job) {
                let (free, given) = (&mut room.free, &tenant.given);
                room.empty = false;
                free.cpus = if tenant.whole { 0 } else { free.cpus.saturating_sub(given.cpus) };
                free.memory.0 = free.memory.0.saturating_sub(given.memory.0);
                if !given.gres.is_empty() {
                    take_away(&mut free.gres, &given.gres);
                }
            }
        }
        room
    }

    /// Nothing is certain of a node that is out of service, to which a suspended job may return, or on which
    /// a job has an amount, or GRES of a type, that the target does not show.
    #[inline(always)]
    pub(crate) fn offers_room(&self, node: &Node) -> bool {
        let is_unknown = |kind: &Name| !node.view.capacity.gres.contains_key(kind);
        let is_in_doubt = |tenant: &Tenant| {
            self.jobs[tenant.job].is(JobState::Suspended)
                || tenant.is_vague
                || !tenant.given.gres.is_empty() && tenant.given.gres.keys().any(is_unknown)
        };
        node.view.is_in_service() && !node.tenants.iter().any(is_in_doubt)
    }

    /// Neighbours mostly change alike, and are then counted together.
    pub(super) fn recount_rooms(&mut self, names: impl Iterator<Item = Name>) {
        let mut shift = Shift::default();
        for name in names {
            let node = self.nodes.get(&name).filter(|node| self.offers_room(node));
            let room = node.map(|node| self.room_beside(node, |_| true));
            let Some(node) = self.nodes.get_mut(&name).filter(|node| node.room != room) else { continue };
            if shift.from == node.room && shift.to == room {
                node.room = room;
                shift.nodes += 1;
            } else {
                let from = std::mem::replace(&mut node.room, room.clone());
                self.count_rooms(std::mem::replace(&mut shift, Shift { from, to: room, nodes: 1 }));
            }
        }
        self.count_rooms(shift);
    }

    fn count_rooms(&mut self, Shift { from, to, nodes }: Shift) {
        if let Some(room) = to {
            *self.rooms.entry(room).or_default() += nodes;
        }
        if let Some(Entry::Occupied(mut count)) = from.map(|room| self.rooms.entry(room)) {
            *count.get_mut() -= nodes;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    pub(super) fn remove_node(&mut self, name: Name) {
        self.former_nodes.insert(name);
        let from = self.nodes.remove(name).and_then(|node| node.room);
        self.count_rooms(Shift { from, to: None, nodes: 1 });
    }

    pub(super) fn move_out(&mut self, id: JobId, view: &JobView, change: &mut Change) {
        if self.nodes.is_empty() {
            return;
        }
        for &name in view.occupied().iter() {
            if let Some(node) = self.touch_node(name, change) {
                match &node.tenants[..] {
                    [only] if only.job == id => node.tenants.clear(),
                    _ => node.tenants.retain(|tenant| tenant.job != id),
                }
            }
        }
    }

    pub(super) fn move_in(&mut self, id: JobId, change: &mut Change) {
        let view = &self.jobs[id].view;
        if !view.state.is_on_nodes() || self.nodes.is_empty() {
            return;
        }
        let (names, whole) = (view.occupied(), self.needs_whole_nodes(&view.terms));
        let in_epilog: Option<NameSet> =
            (!view.cleaning.is_empty()).then(|| view.nodes.names.iter().copied().collect());
        let given = if view.cleaning.is_empty() { &view.shares } else { &view.cleaning };
        let (lacks_shares, is_vague) = (given.is_empty(), given.is_empty() && view.terms.shape.is_some());
        let mut shares = NameMap::default();
        let usual = given.first().map_or(&view.terms.each, |share| &share.each).clone();
        for share in given.iter().skip(1) {
            shares.extend(share.nodes.iter().map(|&name| (name, share.each.clone())));
        }
        for &name in names.iter() {
            if let Some(node) = self.touch_node(name, change) {
                let mut given = shares.get(&name).unwrap_or(&usual).clone();
                if lacks_shares {
                    given.cpus = node.build().in_cores(given.cpus);
                }
                node.tenants.push(Tenant {
                    job: id,
                    given,
                    is_vague,
                    whole,
                    is_cleaning: in_epilog.as_ref().is_some_and(|nodes| !nodes.contains(&name)),
                });
            }
        }
    }
}
