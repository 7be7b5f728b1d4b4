//! The select plugin of a Blue Gene: its blocks, the jobs on them, and their way from free to ready and back.
//!
//! Only jobs and errors keep a job from a place. Idle blocks in its way are freed once it has been given the
//! place, while it is configuring.

mod place;
mod shape;
mod wiring;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use place::{Room, Wish};
use schedcheck_models::{BlockState, BlockView, BlueGene, JobBlock, JobState, Layout, Name, Seconds, Site};
pub use shape::Seat;
use shape::{MIDPLANE, Run, Shape};
use wiring::Wiring;

use super::{NodeId, Nodes, Sign};
use crate::JobId;
use crate::fault::{Fault, Planted};

/// Counts the blocks that have been made.
pub type BlockId = u64;

#[derive(Debug)]
pub struct Block {
    name: Name,
    shape: Shape,
    site: Arc<Site>,
    pub state: BlockState,
    /// When a boot or a freeing is over.
    until: Seconds,
    pub error: bool,
    failed_boots: u32,
    /// It is destroyed once it is free.
    is_doomed: bool,
    pub jobs: BTreeSet<JobId>,
}

#[derive(Debug)]
pub struct Occupant {
    pub block: BlockId,
    pub seat: Seat,
    pub state: JobState,
    pub leaves: Seconds,
}

/// The blocks belong to the machine, and so outlast the controller. The jobs on them are booked anew.
#[derive(Debug)]
pub struct Machine {
    wiring: Wiring,
    blocks: BTreeMap<BlockId, Block>,
    made: BlockId,
    pub occupants: BTreeMap<JobId, Occupant>,
    /// The blocks that boot or are being freed, by the time at which they are done.
    timers: BTreeSet<(Seconds, BlockId)>,
    /// Blocks that were given a job and may not have begun to boot.
    awaited: BTreeSet<BlockId>,
    changed: BTreeSet<BlockId>,
    gone: Vec<Name>,
    fault: Planted,
}

impl std::ops::Index<BlockId> for Machine {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[&id]
    }
}

impl Machine {
    /// Absent if the nodes and the listed blocks are no Blue Gene.
    pub fn new(config: &BlueGene, nodes: &Nodes, fault: Planted) -> Option<Machine> {
        let wiring = Wiring::new(config, nodes, fault)?;
        let listed = config.blocks.iter().map(|site| wiring.shape(site, nodes));
        let mut shapes = listed.collect::<Option<Vec<Shape>>>()?;
        shapes.extend(Some(wiring.whole_machine()).filter(|whole| !shapes.contains(whole)));
        let (blocks, occupants, timers, awaited, changed, gone) = Default::default();
        let mut machine =
            Machine { wiring, blocks, made: 0, occupants, timers, awaited, changed, gone, fault };
        if !machine.is_dynamic() {
            shapes.into_iter().for_each(|shape| _ = machine.make(shape));
        }
        Some(machine)
    }

    fn is_dynamic(&self) -> bool {
        self.wiring.config.layout == Layout::Dynamic
    }

    /// Those that are not on their way out.
    fn standing(&self) -> impl Iterator<Item = (BlockId, &Block)> {
        self.blocks.iter().filter(|(_, block)| !block.is_doomed).map(|(id, block)| (*id, block))
    }

    fn make(&mut self, shape: Shape) -> BlockId {
        self.made += 1;
        let block = Block {
            name: Name::new(&format!("RMP{}", self.made)),
            shape,
            site: Arc::new(self.wiring.site(&shape)),
            state: BlockState::Free,
            until: Seconds::ZERO,
            error: false,
            failed_boots: 0,
            is_doomed: false,
            jobs: BTreeSet::new(),
        };
        self.blocks.insert(self.made, block);
        self.changed.insert(self.made);
        self.made
    }

    /// The block at a job's seat. If there is none, it is made in the place of the idle blocks there.
    pub fn provide(&mut self, shape: Shape, now: Seconds) -> BlockId {
        if let Some((id, _)) = self.standing().find(|(_, block)| block.shape == shape) {
            return id;
        }
        let is_small = shape.cnodes != Run::WHOLE;
        let in_the_way = self.standing().filter(|(_, block)| block.shape.conflicts(&shape));
        let in_the_way = in_the_way.filter(|_| !(is_small && self.fault.is(Fault::SplitKeepsParent)));
        for id in in_the_way.map(|(id, _)| id).collect::<Vec<_>>() {
            self.edit(id).is_doomed = true;
            self.free(id, now);
        }
        let id = self.make(shape);
        if is_small {
            self.make_buddies(shape.corner());
        }
        id
    }

    /// Fills what no block has of a midplane with blocks that are as large as they can be.
    fn make_buddies(&mut self, midplane: [u8; 4]) {
        let there = self.standing().filter(|(_, block)| block.shape.owns(midplane));
        let mut taken: Vec<Run> = there.map(|(_, block)| block.shape.cnodes).collect();
        taken.sort_unstable_by_key(|run| run.first);
        let mut first = 0;
        for next in taken.into_iter().chain([Run { first: MIDPLANE, count: 0 }]) {
            while first < next.first {
                let aligned =
                    if self.fault.is(Fault::BuddiesMisaligned) { u32::MAX } else { first.trailing_zeros() };
                let count = 1 << (next.first - first).ilog2().min(aligned);
                self.make(Shape::within(midplane, Run { first, count }));
                first += count;
            }
            first = first.max(next.end());
        }
    }

    pub fn book(&mut self, job: JobId, occupant: Occupant, sign: Sign) {
        let Some(block) = self.blocks.get_mut(&occupant.block) else { return };
        if sign == Sign::Add {
            block.jobs.insert(job);
            self.awaited.insert(occupant.block);
            self.occupants.insert(job, occupant);
        } else {
            block.jobs.remove(&job);
            self.occupants.remove(&job);
        }
    }

    fn edit(&mut self, id: BlockId) -> &mut Block {
        self.changed.insert(id);
        self.blocks.get_mut(&id).expect("only blocks that exist are edited")
    }

    fn enter(&mut self, id: BlockId, state: BlockState, now: Seconds) {
        let length = match state {
            BlockState::Boot => Some(self.wiring.config.boot),
            BlockState::Term => Some(self.wiring.config.term),
            BlockState::Free | BlockState::Ready => None,
        };
        self.timers.remove(&(self[id].until, id));
        self.timers.extend(length.map(|length| (now + length, id)));
        let block = self.edit(id);
        (block.state, block.until) = (state, now + length.unwrap_or_default());
        if state != BlockState::Boot {
            block.failed_boots = 0;
        }
        if state == BlockState::Free && block.is_doomed {
            self.gone.extend(self.blocks.remove(&id).map(|block| block.name));
        }
    }

    pub fn free(&mut self, id: BlockId, now: Seconds) {
        match self[id].state {
            BlockState::Boot | BlockState::Ready => self.enter(id, BlockState::Term, now),
            BlockState::Free => self.enter(id, BlockState::Free, now),
            BlockState::Term => {}
        }
    }

    pub fn next_event(&self) -> Seconds {
        self.timers.first().map_or(Seconds::UNLIMITED, |timer| timer.0)
    }

    /// Ends what is due, and boots each block that a job waits for once those in its way are free.
    /// Returns the jobs whose blocks have become ready.
    pub fn settle(&mut self, now: Seconds) -> Vec<JobId> {
        let mut ready = Vec::new();
        loop {
            while let Some(&(_, id)) = self.timers.first().filter(|timer| timer.0 <= now) {
                let has_booted = self[id].state == BlockState::Boot;
                ready.extend(self[id].jobs.iter().filter(|_| has_booted));
                self.enter(id, if has_booted { BlockState::Ready } else { BlockState::Free }, now);
            }
            for id in std::mem::take(&mut self.awaited) {
                if !self.boot(id, now) {
                    self.awaited.insert(id);
                }
            }
            if self.next_event() > now {
                return ready;
            }
        }
    }

    /// False if the block has to wait.
    fn boot(&mut self, id: BlockId, now: Seconds) -> bool {
        let is_running = |job: &JobId| self.occupants[job].state == JobState::Running;
        let Some(own) = self.blocks.get(&id).filter(|block| block.jobs.iter().any(is_running)) else {
            return true;
        };
        if matches!(own.state, BlockState::Boot | BlockState::Ready) {
            return true;
        }
        let booted = self.blocks.iter().filter(|(_, other)| other.state != BlockState::Free);
        let booted = booted.filter(|(other, _)| **other == id || !self.fault.is(Fault::IdleBlockStaysBooted));
        let in_the_way: Vec<BlockId> =
            booted.filter(|(_, other)| other.shape.conflicts(&own.shape)).map(|(other, _)| *other).collect();
        in_the_way.iter().for_each(|other| self.free(*other, now));
        if in_the_way.is_empty() {
            self.enter(id, BlockState::Boot, now);
        }
        in_the_way.is_empty()
    }

    pub fn is_ready(&self, id: BlockId) -> bool {
        self.fault.is(Fault::JobRunsBeforeBoot)
            || self.blocks.get(&id).is_none_or(|block| block.state == BlockState::Ready)
    }

    pub fn with_io_node(&self, midplane: NodeId, io_node: u8) -> Vec<BlockId> {
        let each = self.wiring.smallest_block();
        let cnodes = Run { first: u16::from(io_node.min(self.wiring.config.io_nodes())) * each, count: each };
        let wanted = Shape::within(self.wiring.coordinates[midplane], cnodes);
        self.standing().filter(|(_, block)| block.shape.conflicts(&wanted)).map(|(id, _)| id).collect()
    }

    pub fn set_error(&mut self, id: BlockId, error: bool) {
        self.edit(id).error = error;
    }

    /// Boots the block again, or after its last attempt frees it and returns its midplanes.
    pub fn fail_boot(&mut self, id: BlockId, now: Seconds) -> Option<Vec<NodeId>> {
        self.edit(id).failed_boots += 1;
        let gives_up = self[id].failed_boots >= self.wiring.config.boot_attempts();
        self.enter(id, if gives_up { BlockState::Term } else { BlockState::Boot }, now);
        gives_up.then(|| self.midplanes(&self[id].shape).collect())
    }

    pub fn midplanes(&self, shape: &Shape) -> impl Iterator<Item = NodeId> + use<'_> {
        shape.midplanes().map(|at| self.wiring.id(at))
    }

    /// A new controller knows of no job yet.
    pub fn reattach(&mut self) {
        self.occupants.clear();
        for (id, block) in &mut self.blocks {
            block.jobs.clear();
            block.error &= !self.fault.is(Fault::RestartForgetsBlockError);
            self.changed.insert(*id);
        }
    }

    /// A seat without a block is a trial: the plan's answer to when a job could start.
    pub fn job_view(&self, seat: &Seat, block: Option<BlockId>, is_running: bool) -> Arc<JobBlock> {
        let made = block.and_then(|id| self.blocks.get(&id));
        Arc::new(JobBlock {
            name: made.map(|block| block.name),
            site: made.map_or_else(|| Arc::new(self.wiring.site(&seat.shape)), |block| block.site.clone()),
            sub_block: seat.sub_block.map(wiring::corners),
            configuring: is_running && block.is_some_and(|id| !self.is_ready(id)),
        })
    }

    pub fn touch_all(&mut self) {
        self.changed.extend(self.blocks.keys());
    }

    /// The blocks that have changed, and the names of those that are gone.
    pub fn take_changes(&mut self) -> (Vec<BlockView>, Vec<Name>) {
        let changed = std::mem::take(&mut self.changed).into_iter().filter_map(|id| self.blocks.get(&id));
        let view = |block: &Block| BlockView {
            block: block.name,
            site: block.site.clone(),
            state: block.state,
            error: block.error,
        };
        (changed.map(view).collect(), std::mem::take(&mut self.gone))
    }
}
