//! Finds a job its seat.
//!
//! A dynamic layout reuses a matching block, else splits an idle one, else takes midplanes that no block has,
//! else destroys idle blocks. The other layouts have only the first of these.

use std::cmp::Reverse;

use schedcheck_models::{BlockState, BlockTerms, Connection, Model};

use super::shape::{MIDPLANE, Run, Seat, Shape};
use super::wiring::with_a;
use super::{Block, Machine};
use crate::fault::Fault;
use crate::select::NodeId;

/// A request, rounded up to what the machine can give.
#[derive(Debug)]
pub struct Wish {
    /// On each midplane.
    cnodes: u16,
    pub cpus: u64,
    shares_block: bool,
    /// The boxes that would do, those that fill most dimensions first.
    boxes: Vec<[u8; 4]>,
    is_mesh: [bool; 4],
}

/// What a search has to work with.
pub struct Room<'a> {
    /// By node.
    pub usable: Vec<bool>,
    pub required: &'a [NodeId],
    pub taken: Vec<Seat>,
    /// Tried before any other.
    pub familiar: Option<Seat>,
    /// False to ask whether a job could ever run.
    pub minds_errors: bool,
    /// The seat is for the plan, and no block is made for it.
    pub is_trial: bool,
}

impl Machine {
    /// Absent if the request is not one for this model.
    pub fn wish(&self, asked: &BlockTerms) -> Option<Wish> {
        let (config, rings) = (&self.wiring.config, self.wiring.rings);
        let dimensions = config.model.axes().len();
        let geometry = match &asked.geometry {
            Some(geometry) => Some(with_a(&geometry.0, 1).filter(|_| geometry.0.len() == dimensions)?),
            None => None,
        };
        if asked.connection.len() > 1 && (config.model, asked.connection.len()) != (Model::Q, 4) {
            return None;
        }
        let rounded = (asked.cnodes.min(MIDPLANE.into()) as u16).next_power_of_two();
        let shares_block = config.sub_blocks && rounded < MIDPLANE;
        let cnodes = if shares_block { rounded } else { rounded.max(self.wiring.smallest_block()) };
        let sorted = |mut lengths: [u8; 4]| {
            lengths.sort_unstable();
            lengths
        };
        let suits = |lengths: &[u8; 4]| {
            lengths.iter().map(|length| u32::from(*length)).product::<u32>()
                == asked.cnodes.div_ceil(MIDPLANE.into())
                && geometry
                    .is_none_or(|own| own == *lengths || !asked.no_rotate && sorted(own) == sorted(*lengths))
        };
        let far_corners = self.wiring.whole_machine().midplanes();
        let mut boxes: Vec<[u8; 4]> = far_corners.map(|at| at.map(|at| at + 1)).filter(suits).collect();
        let filled =
            |lengths: &[u8; 4]| lengths.iter().zip(rings).filter(|(length, ring)| *length == ring).count();
        boxes.sort_by_key(|lengths| (geometry != Some(*lengths), Reverse(filled(lengths))));
        let is_mesh = [0, 1, 2, 3].map(|axis| Connection::along(&asked.connection, axis) == Connection::Mesh);
        Some(Wish { cnodes, cpus: u64::from(cnodes) * config.model.cores(), shares_block, boxes, is_mesh })
    }

    pub fn conflict(&self, own: &Seat, other: &Seat) -> bool {
        match own.sub_block.zip(other.sub_block).filter(|_| own.shape == other.shape) {
            Some((own, its)) if self.fault.is(Fault::SubBlocksOverlap) => own.first == its.first,
            Some((own, its)) => own.overlaps(its),
            None => own.shape.conflicts(&other.shape),
        }
    }

    pub fn place(&self, wish: &Wish, room: Room) -> Option<Seat> {
        let is_barred = |block: &Block| block.error && room.minds_errors;
        let mut placer = Placer::new(self, wish, &room);
        let blocks = || self.standing().map(|(_, block)| block);
        if self.is_dynamic() {
            blocks()
                .filter(|block| is_barred(block))
                .for_each(|block| placer.avoid(Seat::whole(block.shape)));
        }
        let mut matching: Vec<&Block> =
            blocks().filter(|block| !is_barred(block) && placer.suits(&block.shape)).collect();
        matching.sort_by_key(|block| {
            (block.jobs.is_empty(), block.state != BlockState::Ready, block.shape.size())
        });
        let familiar = room.familiar.filter(|seat| {
            (self.is_dynamic() || matching.iter().any(|block| block.shape == seat.shape))
                && (seat.cnodes().count, seat.sub_block.is_some()) == (wish.cnodes, wish.shares_block)
                && placer.suits(&seat.shape)
                && placer.is_open(&seat.shape)
                && placer.is_free(seat)
        });
        let found = familiar.or_else(|| matching.iter().find_map(|block| placer.seat_in(block.shape)));
        if found.is_some() || !self.is_dynamic() {
            return found;
        }
        let anywhere = placer.fresh(false).or_else(|| placer.fresh(true))?;
        let mut parents: Vec<Shape> = blocks().map(|block| block.shape).collect();
        parents.retain(|shape| shape.midplane_count() == 1 && wish.boxes == [[1; 4]]);
        parents.sort_by_key(Shape::size);
        let split = parents.into_iter().find_map(|parent| placer.piece_of(parent));
        blocks().for_each(|block| placer.avoid(Seat::whole(block.shape)));
        split.or_else(|| placer.fresh(false)).or(Some(anywhere))
    }
}

struct Placer<'a> {
    machine: &'a Machine,
    wish: &'a Wish,
    room: &'a Room<'a>,
    /// The seats to avoid, by each node that they own; and those of them that have cables.
    on_midplane: Vec<Vec<Seat>>,
    cabled: Vec<Shape>,
}

impl<'a> Placer<'a> {
    fn new(machine: &'a Machine, wish: &'a Wish, room: &'a Room) -> Placer<'a> {
        let on_midplane = vec![Vec::new(); room.usable.len()];
        let mut placer = Placer { machine, wish, room, on_midplane, cabled: Vec::new() };
        room.taken.iter().for_each(|seat| placer.avoid(*seat));
        placer
    }

    fn avoid(&mut self, seat: Seat) {
        self.machine.midplanes(&seat.shape).for_each(|id| self.on_midplane[id].push(seat));
        self.cabled.extend((seat.shape.midplane_count() > 1).then_some(seat.shape));
    }

    /// Whether the job could run on a block of this shape.
    fn suits(&self, shape: &Shape) -> bool {
        let (wish, count) = (self.wish, shape.cnodes.count);
        let mut lines = shape.lines.iter().zip(wish.is_mesh);
        let is_wired = lines.all(|(line, is_mesh)| line.length() == 1 || line.is_mesh == is_mesh);
        (count == wish.cnodes || wish.shares_block && count > wish.cnodes)
            && wish.boxes.contains(&shape.lengths())
            && (is_wired || self.machine.fault.is(Fault::MeshServesTorus))
    }

    fn is_open(&self, shape: &Shape) -> bool {
        self.room.required.iter().all(|id| shape.owns(self.machine.wiring.coordinates[*id]))
            && self.machine.midplanes(shape).all(|id| self.room.usable[id])
    }

    /// Whether a midplane's blocks are all idle, so that it can be cleared for a block of whole midplanes.
    fn can_be_cleared(&self, id: NodeId) -> bool {
        let only_first = self.machine.fault.is(Fault::BusyMidplaneLooksFree)
            && self.machine.is_dynamic()
            && self.room.is_trial;
        !self.on_midplane[id].iter().any(|seat| !only_first || seat.shape.cnodes.first == 0)
    }

    fn is_free(&self, seat: &Seat) -> bool {
        let mut midplanes = self.machine.midplanes(&seat.shape);
        if seat.cnodes() != Run::WHOLE {
            return !midplanes
                .flat_map(|id| &self.on_midplane[id])
                .any(|other| self.machine.conflict(seat, other));
        }
        midplanes.all(|id| self.can_be_cleared(id))
            && !self.cabled.iter().any(|other| other.conflicts(&seat.shape))
    }

    fn seat_in(&self, shape: Shape) -> Option<Seat> {
        let sub_block = |run| Some(run).filter(|_| self.wish.shares_block);
        let pieces = self.is_open(&shape).then(|| shape.cnodes.pieces(self.wish.cnodes))?;
        pieces.map(|run| Seat { shape, sub_block: sub_block(run) }).find(|seat| self.is_free(seat))
    }

    /// A block within one midplane or small block. Sub-block jobs share a whole midplane.
    fn piece_of(&self, parent: Shape) -> Option<Seat> {
        let count = if self.wish.shares_block { MIDPLANE } else { self.wish.cnodes };
        parent.cnodes.pieces(count).find_map(|cnodes| self.seat_in(Shape { cnodes, ..parent }))
    }

    /// The first seat on a block that need not exist yet.
    fn fresh(&self, skips: bool) -> Option<Seat> {
        let (wiring, wish) = (&self.machine.wiring, self.wish);
        if wish.boxes == [[1; 4]] {
            let mut midplanes = wiring.whole_machine().midplanes().filter(|_| !skips);
            return midplanes.find_map(|at| self.piece_of(Shape::within(at, Run::WHOLE)));
        }
        let clear =
            (0..self.on_midplane.len()).filter(|id| self.room.usable[*id] && self.can_be_cleared(*id));
        let clear = clear.count();
        wish.boxes.iter().find_map(|lengths| {
            if clear < lengths.iter().map(|length| usize::from(*length)).product() {
                return None;
            }
            let lines = [0, 1, 2, 3].map(|axis| wiring.lines(axis, lengths[axis], wish.is_mesh[axis], skips));
            let [a, x, y, z] = &lines;
            let planes = a.iter().flat_map(|a| x.iter().map(move |x| (*a, *x)));
            let shapes =
                planes.flat_map(|(a, x)| y.iter().flat_map(move |y| z.iter().map(move |z| [a, x, *y, *z])));
            let mut seats = shapes.map(|lines| Seat::whole(Shape { lines, cnodes: Run::WHOLE }));
            seats.find(|seat| self.is_free(seat) && self.is_open(&seat.shape))
        })
    }
}
