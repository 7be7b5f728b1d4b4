//! Finds a block that any scheduler could give a job, for `plan.kept` and `plan.progress`.
//!
//! It tries only plain places: listed blocks, aligned small blocks, and boxes that neither wrap round nor skip
//! a midplane. Which boxes a scheduler cuts from a node card is its choice, so a small sub-block job counts on
//! a whole card. A scheduler may find more.

use std::sync::Arc;

use crate::World;
use crate::world::machine::{Footprint, Machine, Midplane, Seat};
use schedcheck_models::{BlockTerms, BlueGene, Cnodes, JobState, Layout, Name, NodeView, Seconds, Terms};

const CNODES: u32 = BlueGene::MIDPLANE_CNODES;

pub(in crate::invariants) struct Search<'a> {
    world: &'a World,
    machine: &'a Machine,
    asked: &'a BlockTerms,
    required: Vec<Option<Midplane>>,
    /// The midplanes that the job may use, whatever runs there.
    open: Vec<bool>,
    completing_ends: Seconds,
    /// Jobs, errors and the states of midplanes are left aside.
    is_fresh: bool,
}

impl<'a> Search<'a> {
    /// Absent on any other cluster. A completing job keeps its seat until `completing_ends`.
    pub fn new(
        world: &'a World,
        terms: &'a Terms,
        admits: impl Fn(Name) -> bool,
        completing_ends: Seconds,
    ) -> Option<Search<'a>> {
        let (machine, asked) = (world.machine.as_deref()?, terms.block.as_deref()?);
        let grid = &machine.grid;
        let mut open: Vec<bool> = grid.names.iter().map(|&name| admits(name)).collect();
        terms.exclude.iter().filter_map(|&name| grid.place(name)).for_each(|at| open[at] = false);
        let required = terms.nodelist.iter().map(|&name| grid.place(name)).collect();
        Some(Search { world, machine, asked, required, open, completing_ends, is_fresh: false })
    }

    /// Whether the layout has a block for the job at all.
    pub fn finds_on_fresh_machine(self) -> bool {
        Search { is_fresh: true, ..self }.earliest().is_some()
    }

    /// The seats that own a midplane or pass through it, each with the time until which it is taken.
    fn taken(&self, at: Midplane) -> impl Iterator<Item = (Seat, Seconds)> {
        let machine = self.machine;
        machine.touching(at).filter(|_| !self.is_fresh).flat_map(move |block| {
            let jobs = machine.tenants(block.view.block).filter_map(|id| {
                let job = &self.world.jobs[id];
                let until =
                    if job.is(JobState::Completing) { self.completing_ends } else { job.limit_ends() };
                Some((machine.seats.get(&id)?.clone(), until))
            });
            // In a dynamic layout a block in error is not destroyed, and so keeps its hardware.
            let stays = block.view.error && machine.grid.config.layout == Layout::Dynamic;
            let kept = block.footprint.iter().filter(move |_| stays);
            jobs.chain(kept.map(|block| (Seat::new(block.clone(), None), Seconds::UNLIMITED)))
        })
    }

    /// The first time at which some block is free, if no other job starts before.
    pub fn earliest(&self) -> Option<Seconds> {
        let mut earliest = Seconds::UNLIMITED;
        let grid = &self.machine.grid;
        let size = grid.granted(self.asked);
        if grid.config.layout != Layout::Dynamic {
            for block in self.machine.blocks.values().filter(|block| self.is_fresh || !block.view.error) {
                block.footprint.iter().for_each(|block| self.try_block(block, &mut earliest));
            }
        } else if size <= CNODES {
            let size = if grid.is_sub_block_job(self.asked) { CNODES } else { size };
            for at in (0..grid.names.len()).filter(|&at| self.open[at]) {
                let whole = grid.wire(vec![at], at, &[], Cnodes::ALL);
                for first in (0..CNODES).step_by(size as usize) {
                    let block = Footprint { cnodes: Cnodes::run(first..first + size), ..whole.clone() };
                    self.try_block(&Arc::new(block), &mut earliest);
                }
                if earliest == Seconds::ZERO {
                    break;
                }
            }
        } else {
            for corner in (0..grid.names.len()).filter(|&at| self.open[at]) {
                self.try_boxes(corner, &[corner], 0, (size / CNODES) as usize, &mut earliest);
            }
        }
        Some(earliest).filter(|&time| time < Seconds::UNLIMITED)
    }

    /// Stretches a box along this dimension and the later ones, until it has `count` midplanes.
    fn try_boxes(
        &self,
        corner: Midplane,
        so_far: &[Midplane],
        dimension: usize,
        count: usize,
        earliest: &mut Seconds,
    ) {
        let grid = &self.machine.grid;
        if so_far.len() == count {
            let mut midplanes = so_far.to_vec();
            midplanes.sort_unstable();
            let block = grid.wire(midplanes, corner, &self.asked.connection, Cnodes::ALL);
            return self.try_block(&Arc::new(block), earliest);
        }
        let Some(&ring) = grid.rings.get(dimension) else { return };
        let mut stretched = Vec::new();
        for to in grid.coordinate(corner, dimension)..ring {
            let layer = so_far.iter().map(|&at| grid.moved(at, dimension, to));
            let is_no_gain = |at: Midplane| {
                let owners = self.taken(at).filter(|(seat, _)| seat.block.owns(at));
                owners.map(|(_, until)| until).max().unwrap_or_default() >= *earliest
            };
            if stretched.len() >= count || layer.clone().any(|at| !self.open[at] || is_no_gain(at)) {
                return;
            }
            stretched.extend(layer);
            if count.is_multiple_of(stretched.len()) {
                self.try_boxes(corner, &stretched, dimension + 1, count, earliest);
            }
        }
    }

    fn try_block(&self, block: &Arc<Footprint>, earliest: &mut Seconds) {
        let grid = &self.machine.grid;
        let in_service = |at: Midplane| self.world.node(grid.names[at]).is_some_and(NodeView::is_in_service);
        let is_usable = block.midplanes.iter().all(|&at| self.open[at])
            && self.required.iter().all(|at| at.is_some_and(|at| block.owns(at)))
            && block.passes.iter().all(|&(at, _)| self.is_fresh || in_service(at))
            && grid.denied_passes(block).next().is_none()
            && grid.has_shape(block, self.asked).is_ok();
        if !is_usable {
            return;
        }
        let mut try_seat = |sub_block: Option<Cnodes>| {
            let seat = Seat::new(block.clone(), sub_block);
            let in_the_way = block.touched().flat_map(|at| self.taken(at));
            let ends = in_the_way.filter(|(other, _)| other.may_conflict(&seat)).map(|(_, until)| until);
            *earliest = ends.max().unwrap_or_default().min(*earliest);
        };
        let size = grid.granted(self.asked);
        if !grid.is_sub_block_job(self.asked) {
            return if block.size() == size {
                try_seat(None)
            };
        }
        let (first, size) = (block.cnodes.first(), size.max(BlueGene::NODE_CARD_CNODES));
        if block.midplanes.len() == 1 && size <= block.size() {
            for first in (first..first + block.size()).step_by(size as usize) {
                try_seat(Some(Cnodes::run(first..first + size)));
            }
        }
    }
}
