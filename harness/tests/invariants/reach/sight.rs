//! The reference, with a record of each action that it was sent and of what it showed just before.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use schedcheck_models::{
    Action, Audit, BlockView, Books, BufferId, Capabilities, Cluster, JobView, Name, NodeView, Observation,
    PartitionView, Promises, Reply, ReservationView, Scope, Seconds, Target, TargetError,
};
use schedcheck_reference::Reference;

#[derive(Clone, Default)]
pub struct Picture {
    pub now: Seconds,
    pub jobs: BTreeMap<Name, JobView>,
    pub nodes: BTreeMap<Name, NodeView>,
    pub partitions: BTreeMap<Name, PartitionView>,
    pub reservations: BTreeMap<Name, ReservationView>,
    pub blocks: BTreeMap<Name, BlockView>,
    /// Whether each scope counts anything.
    pub usage: BTreeMap<Scope, bool>,
    /// The names that were shown and no longer are.
    pub removed: BTreeSet<Name>,
}

impl Picture {
    fn follow(&mut self, seen: &Observation) {
        fn follow<V: Clone>(map: &mut BTreeMap<Name, V>, gone: &[Name], seen: &[V], name: fn(&V) -> Name) {
            map.retain(|name, _| !gone.contains(name));
            map.extend(seen.iter().map(|view| (name(view), view.clone())));
        }
        let gone = seen.gone.clone().unwrap_or_default();
        self.now = seen.now;
        follow(&mut self.jobs, &gone.jobs, &seen.jobs, |view| view.job);
        follow(&mut self.nodes, &gone.nodes, &seen.nodes, |view| view.node);
        follow(&mut self.partitions, &gone.partitions, &seen.partitions, |view| view.partition);
        follow(&mut self.reservations, &gone.reservations, &seen.reservations, |view| view.reservation);
        follow(&mut self.blocks, &gone.blocks, &seen.blocks, |view| view.block);
        self.usage
            .extend(seen.usage.iter().map(|view| (view.scope, view.used.values().any(|&used| used > 0))));
        let buffers = seen.burst_buffer.gone.iter().filter(|id| matches!(id, BufferId::Persistent(_)));
        self.removed.extend(buffers.map(|id| id.name()));
        self.removed.extend([gone.jobs, gone.nodes, gone.partitions, gone.reservations].concat());
        self.removed.retain(|name| !self.nodes.contains_key(name));
    }
}

pub struct Sight {
    pub action: Action,
    pub before: Rc<Picture>,
}

pub struct Watched {
    reference: Reference,
    picture: Rc<Picture>,
    pub sights: Vec<Sight>,
}

impl Default for Watched {
    fn default() -> Watched {
        Watched { reference: Reference::new(None), picture: Rc::default(), sights: Vec::new() }
    }
}

impl Target for Watched {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.reference.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        *self = Watched::default();
        self.reference.start(cluster).inspect(|(_, seen)| Rc::make_mut(&mut self.picture).follow(seen))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let sight = |action: &Action| Sight { action: action.clone(), before: self.picture.clone() };
        self.sights.extend(actions.iter().map(sight));
        self.reference.step(at, actions).inspect(|(_, seen)| Rc::make_mut(&mut self.picture).follow(seen))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.reference.audit(audit)
    }
}
