//! The blocks that a Blue Gene has shown and the jobs on them, indexed by the midplanes that they touch.

mod flaws;
mod grid;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use flaws::{MachineFlaw, check_geometry};
pub(crate) use grid::{Footprint, Grid, Illegal, Midplane};

use super::{Change, World};
use crate::{Job, JobId};
use schedcheck_models::{
    Action, BlockState, BlockView, Cluster, Cnodes, IoNode, JobBlock, JobView, Name, NameSet, Reply, Seconds,
};

pub(crate) struct Machine {
    pub grid: Grid,
    pub blocks: BTreeMap<Name, Block>,
    /// The legal blocks that own each midplane or pass through it.
    touching: Vec<BTreeSet<Name>>,
    /// Of the jobs that are on nodes, as far as their blocks are legal.
    pub seats: BTreeMap<JobId, Seat>,
    /// The jobs on each block, by the name that they show.
    tenants: BTreeSet<(Name, JobId)>,
    pub in_error: BTreeSet<Name>,
    /// The blocks that this moment changed or named, as they were before.
    pub changed: BTreeMap<Name, Option<BlockView>>,
    /// The blocks whose jobs this moment may have taken off: by an error, or by a last failed boot.
    struck: BTreeSet<Name>,
    /// The midplanes that failed boots may have drained in this moment.
    pub may_drain: Vec<Name>,
    /// Times at which some block is due to change its state.
    edges: BTreeSet<Seconds>,
}

pub(crate) struct Block {
    pub view: BlockView,
    pub footprint: Result<Arc<Footprint>, Illegal>,
    /// At the most, and not only those in a row.
    failed_boots: u32,
}

/// The hardware that one job has.
#[derive(Clone)]
pub(crate) struct Seat {
    pub block: Arc<Footprint>,
    /// The job's own, if it shares the block.
    pub sub_block: Option<Cnodes>,
    /// When the job was first seen with its block ready, if it had to wait for that.
    ready_at: Option<Seconds>,
}

impl Seat {
    pub fn new(block: Arc<Footprint>, sub_block: Option<Cnodes>) -> Seat {
        Seat { block, sub_block, ready_at: None }
    }

    pub fn size(&self) -> u32 {
        self.sub_block.map_or(self.block.size(), Cnodes::count)
    }

    /// The compute nodes that two sub-block jobs of one block have.
    pub fn beside(&self, other: &Seat) -> Option<(Cnodes, Cnodes)> {
        self.sub_block.zip(other.sub_block).filter(|_| self.block == other.block)
    }

    pub fn may_conflict(&self, other: &Seat) -> bool {
        self.beside(other).map_or_else(|| self.block.may_conflict(&other.block), |(own, its)| own.meets(its))
    }
}

impl Machine {
    pub fn of(cluster: &Cluster) -> Option<Box<Machine>> {
        let grid = Grid::new(cluster.bluegene.as_deref()?, cluster.node_names()).ok()?;
        Some(Box::new(Machine {
            touching: vec![BTreeSet::new(); grid.names.len()],
            grid,
            blocks: BTreeMap::new(),
            seats: BTreeMap::new(),
            tenants: BTreeSet::new(),
            in_error: BTreeSet::new(),
            changed: BTreeMap::new(),
            struck: BTreeSet::new(),
            may_drain: Vec::new(),
            edges: BTreeSet::new(),
        }))
    }

    /// The legal blocks that may share something with this one, itself too.
    pub fn near(&self, block: &Footprint) -> impl Iterator<Item = (&Block, &Footprint)> {
        let names: BTreeSet<Name> = block.touched().flat_map(|at| &self.touching[at]).copied().collect();
        self.legal(names)
    }

    pub fn touching(&self, midplane: Midplane) -> impl Iterator<Item = &Block> {
        self.touching[midplane].iter().filter_map(|name| self.blocks.get(name))
    }

    fn legal(&self, names: impl IntoIterator<Item = Name>) -> impl Iterator<Item = (&Block, &Footprint)> {
        let blocks = names.into_iter().filter_map(|name| self.blocks.get(&name));
        blocks.filter_map(|block| Some((block, &**block.footprint.as_ref().ok()?)))
    }

    pub fn with_io_node(&self, at: IoNode) -> impl Iterator<Item = (&Block, &Footprint)> {
        let names = self.grid.place(at.midplane).into_iter().flat_map(|midplane| &self.touching[midplane]);
        self.legal(names.copied()).filter(move |(_, block)| self.grid.has_io_node(block, at))
    }

    pub fn tenants(&self, block: Name) -> impl Iterator<Item = JobId> + '_ {
        self.tenants.range((block, 0)..=(block, JobId::MAX)).map(|&(_, job)| job)
    }

    pub fn seat(&self, shown: &JobBlock) -> Result<Seat, Illegal> {
        let known = shown.name.and_then(|name| self.blocks.get(&name));
        let block = match known.filter(|block| block.view.site == shown.site) {
            Some(block) => block.footprint.clone()?,
            None => Arc::new(self.grid.trace(&shown.site)?),
        };
        Ok(Seat::new(
            block,
            shown.sub_block.as_ref().map(|corners| Cnodes::of_box(corners).unwrap_or_default()),
        ))
    }

    pub fn has_struck(&self) -> bool {
        !self.struck.is_empty()
    }

    fn touch(&mut self, name: Name) {
        self.changed.entry(name).or_insert_with(|| self.blocks.get(&name).map(|block| block.view.clone()));
    }

    fn follow_action(&mut self, action: &Action, accepted: bool, now: Seconds) {
        let Some(at) = action.io_node() else {
            let all = self.blocks.keys().copied().filter(|_| action.rebuilds());
            return all.collect::<Vec<_>>().into_iter().for_each(|name| self.touch(name));
        };
        for name in self.with_io_node(at).map(|(block, _)| block.view.block).collect::<Vec<_>>() {
            self.touch(name);
            let Some(block) = self.blocks.get_mut(&name).filter(|_| accepted) else { continue };
            match action {
                Action::BlockError(_) => drop(self.struck.insert(name)),
                Action::FailBoot(_) => {
                    block.failed_boots += 1;
                    self.edges.insert(now + self.grid.config.boot);
                    if block.failed_boots >= self.grid.config.boot_attempts() {
                        self.struck.insert(name);
                        self.may_drain.extend(block.view.site.midplanes.iter());
                    }
                }
                _ => {}
            }
        }
    }

    fn follow_block(&mut self, name: Name, view: Option<BlockView>, now: Seconds) {
        if self.blocks.get(&name).map(|block| &block.view) == view.as_ref() {
            return;
        }
        self.touch(name);
        let old = self.blocks.remove(&name);
        self.in_error.remove(&name);
        for at in old.iter().flat_map(|old| &old.footprint).flat_map(|block| block.touched()) {
            self.touching[at].remove(&name);
        }
        let Some(view) = view else { return };
        let (footprint, failed_boots) = match old.filter(|old| old.view.site == view.site) {
            Some(old) => (old.footprint, old.failed_boots),
            None => (self.grid.trace(&view.site).map(Arc::new), 0),
        };
        for at in footprint.iter().flat_map(|block| block.touched()) {
            self.touching[at].insert(name);
        }
        self.in_error.extend(view.error.then_some(name));
        match view.state {
            BlockState::Boot => drop(self.edges.insert(now + self.grid.config.boot)),
            BlockState::Term => drop(self.edges.insert(now + self.grid.config.term)),
            BlockState::Free | BlockState::Ready => {}
        }
        self.blocks.insert(name, Block { view, footprint, failed_boots });
    }
}

impl World {
    /// Follows a moment's blocks, once its jobs have been followed. A snapshot has no `gone`.
    pub(super) fn follow_machine(
        &mut self,
        (actions, replies): (&[Action], &[Reply]),
        views: Vec<BlockView>,
        gone: Option<Vec<Name>>,
        change: &Change,
    ) {
        let (now, patience) = (self.now, self.patience());
        let Some(machine) = &mut self.machine else { return };
        machine.changed.clear();
        machine.struck.clear();
        machine.may_drain.clear();
        for (action, reply) in actions.iter().zip(replies) {
            machine.follow_action(action, reply.is_accepted(), now);
        }
        let gone = gone.unwrap_or_else(|| {
            let listed: NameSet = views.iter().map(|view| view.block).collect();
            machine.blocks.keys().copied().filter(|name| !listed.contains(name)).collect()
        });
        gone.into_iter().for_each(|name| machine.follow_block(name, None, now));
        views.into_iter().for_each(|view| machine.follow_block(view.block, Some(view), now));

        for changed in &change.jobs {
            let (job, before) = (&self.jobs[changed.id], changed.before.as_ref());
            let old = machine.seats.remove(&job.id).filter(|_| !changed.started(job));
            if let Some(name) = before.and_then(|before| before.block.as_ref()?.name) {
                machine.tenants.remove(&(name, job.id));
            }
            let on_nodes = job.shown && job.view.state.is_on_nodes();
            let Some(shown) = job.view.block.as_ref().filter(|_| on_nodes) else { continue };
            machine.tenants.extend(shown.name.map(|name| (name, job.id)));
            let waited = old.is_some() && before.is_some_and(JobView::is_configuring);
            let ready_at = if waited { Some(now) } else { old.and_then(|old| old.ready_at) };
            if let Ok(seat) = machine.seat(shown) {
                machine.seats.insert(job.id, Seat { ready_at, ..seat });
            }
            if shown.configuring {
                let config = &machine.grid.config;
                machine.edges.insert(now + config.term + config.boot + patience + patience + Seconds(1));
            }
        }
        while machine.edges.first().is_some_and(|&edge| edge <= now) {
            machine.edges.pop_first();
        }
    }

    /// Whether the block that a job was on went into error, or may have failed its last boot, in this moment.
    pub(crate) fn lost_block(&self, before: &JobView) -> bool {
        let block = before.block.as_ref().and_then(|block| block.name);
        self.machine.as_ref().zip(block).is_some_and(|(machine, name)| machine.struck.contains(&name))
    }

    /// The next time at which a block is due to have booted or to be free.
    pub fn next_block_change(&self) -> Option<Seconds> {
        self.machine.as_ref()?.edges.first().copied()
    }

    /// When a running job's script will have run for `length`. That is unknown while the job is configuring.
    pub fn script_has_run_for(&self, job: &Job, length: Seconds) -> Option<Seconds> {
        let ready_at = self.machine.as_ref().and_then(|machine| machine.seats.get(&job.id)?.ready_at);
        (!job.view.is_configuring()).then(|| ready_at.map_or(job.has_run_for(length), |ready| ready + length))
    }
}
