//! A block as four lines, one along each of A, X, Y and Z. A P is one midplane long in A.
//!
//! A block is the product of its lines, so two blocks are compared by a few bit masks.

use serde::{Deserialize, Serialize};

pub const MIDPLANE: u16 = 512;

/// What a block takes of a ring of midplanes. Cable `n` leads from position `n` to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub start: u8,
    pub owned: u32,
    pub cables: u32,
    pub is_mesh: bool,
}

impl Line {
    pub fn at(position: u8) -> Line {
        Line { start: position, owned: 1 << position, cables: 0, is_mesh: false }
    }

    /// The cables from `start` upward, as far as the last of the `owned` positions.
    pub fn mesh(ring: u8, start: u8, owned: u32) -> Line {
        let (mut line, mut position, mut reached) = (Line { owned, ..Line::at(start) }, start, 1 << start);
        while reached & owned != owned {
            (line.cables, line.is_mesh) = (line.cables | 1 << position, true);
            position = (position + 1) % ring;
            reached |= 1 << position;
        }
        line
    }

    pub fn torus(ring: u8, owned: u32) -> Line {
        let cables = if owned.count_ones() > 1 { (1 << ring) - 1 } else { 0 };
        Line { start: owned.trailing_zeros() as u8, owned, cables, is_mesh: false }
    }

    pub fn length(self) -> u8 {
        self.owned.count_ones() as u8
    }

    pub fn passes_through(self) -> bool {
        self.cables & !self.owned != 0
    }

    pub fn positions(self) -> impl Iterator<Item = u8> + Clone {
        let rest = std::iter::successors(Some(self.owned), |rest| Some(rest & rest.wrapping_sub(1)));
        rest.take_while(|rest| *rest != 0).map(|rest| rest.trailing_zeros() as u8)
    }
}

/// Compute nodes of a midplane, in the order in which buddies split: node card by node card.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub first: u16,
    pub count: u16,
}

impl Run {
    pub const WHOLE: Run = Run { first: 0, count: MIDPLANE };

    pub fn end(self) -> u16 {
        self.first + self.count
    }

    pub fn overlaps(self, other: Run) -> bool {
        self.first < other.end() && other.first < self.end()
    }

    /// Its pieces of this size.
    pub fn pieces(self, count: u16) -> impl Iterator<Item = Run> {
        (0..self.count / count).map(move |piece| Run { first: self.first + piece * count, count })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub lines: [Line; 4],
    /// On each of its midplanes.
    pub cnodes: Run,
}

impl Shape {
    pub fn within(midplane: [u8; 4], cnodes: Run) -> Shape {
        Shape { lines: midplane.map(Line::at), cnodes }
    }

    pub fn lengths(&self) -> [u8; 4] {
        self.lines.map(Line::length)
    }

    pub fn midplane_count(&self) -> u32 {
        self.lines.iter().map(|line| line.owned.count_ones()).product()
    }

    pub fn size(&self) -> u32 {
        self.midplane_count() * u32::from(self.cnodes.count)
    }

    pub fn corner(&self) -> [u8; 4] {
        self.lines.map(|line| line.start)
    }

    pub fn midplanes(&self) -> impl Iterator<Item = [u8; 4]> + use<> {
        let [a, x, y, z] = self.lines;
        let planes = a.positions().flat_map(move |a| x.positions().map(move |x| (a, x)));
        planes
            .flat_map(move |(a, x)| y.positions().flat_map(move |y| z.positions().map(move |z| [a, x, y, z])))
    }

    pub fn owns(&self, midplane: [u8; 4]) -> bool {
        self.lines.iter().zip(midplane).all(|(line, position)| line.owned >> position & 1 == 1)
    }

    /// Whether they share a compute node, and with it an I/O node, or a cable.
    pub fn conflicts(&self, other: &Shape) -> bool {
        let pairs = || self.lines.iter().zip(&other.lines);
        let mut apart = pairs().filter(|(own, its)| own.owned & its.owned == 0);
        match (apart.next(), apart.next()) {
            (None, _) => self.cnodes.overlaps(other.cnodes),
            // They lie on the same rings of this one dimension.
            (Some((own, its)), None) => own.cables & its.cables != 0,
            _ => false,
        }
    }
}

/// The hardware that one job has: a block, or some of the compute nodes of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub shape: Shape,
    pub sub_block: Option<Run>,
}

impl Seat {
    pub fn whole(shape: Shape) -> Seat {
        Seat { shape, sub_block: None }
    }

    pub fn cnodes(&self) -> Run {
        self.sub_block.unwrap_or(self.shape.cnodes)
    }
}
