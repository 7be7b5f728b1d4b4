//! The compute nodes within one midplane.

use std::ops::Range;

use crate::{BlueGene, Corners, Part};

pub const CNODES: u32 = BlueGene::MIDPLANE_CNODES;
/// A Q's midplane, along A, X, Y, Z and E.
const MIDPLANE_SIDES: [u8; 5] = [4, 4, 4, 4, 2];

/// Compute nodes of one midplane, numbered node card by node card.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Cnodes(pub [u64; 8]);

impl Cnodes {
    pub const ALL: Cnodes = Cnodes([u64::MAX; 8]);

    pub fn run(range: Range<u32>) -> Cnodes {
        let below = |end: u32, word: usize| match end.saturating_sub(word as u32 * 64) {
            64.. => u64::MAX,
            bits => (1 << bits) - 1,
        };
        Cnodes(std::array::from_fn(|word| below(range.end, word) & !below(range.start, word)))
    }

    /// Absent if the box does not lie within a Q's midplane.
    pub fn of_box(corners: &Corners) -> Option<Cnodes> {
        let sides = <[(u8, u8); 5]>::try_from(corners.sides()).ok()?;
        if sides.iter().zip(MIDPLANE_SIDES).any(|(&(_, high), side)| high >= side) {
            return None;
        }
        let mut cnodes = Cnodes::default();
        // A node card is two nodes long in each dimension, and cards count up through Y, Z, A and X.
        for card in 0..16 {
            let origin = [card >> 2 & 1, card >> 3 & 1, card & 1, card >> 1 & 1, 0].map(|half| half * 2);
            let mut inside = u32::MAX;
            for (dimension, lower) in
                [0xffff, 0x00ff_00ff, 0x0f0f_0f0f, 0x3333_3333, 0x5555_5555u32].iter().enumerate()
            {
                let (low, high) = sides[dimension];
                let half = |at: u8, nodes: u32| if (low..=high).contains(&at) { nodes } else { 0 };
                inside &= half(origin[dimension], *lower) | half(origin[dimension] + 1, !lower);
            }
            cnodes.0[usize::from(card / 2)] |= u64::from(inside) << (card % 2 * 32);
        }
        Some(cnodes)
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn first(self) -> u32 {
        let word = self.0.iter().position(|&word| word != 0).unwrap_or(0);
        word as u32 * 64 + self.0[word].trailing_zeros()
    }

    pub fn meets(self, other: Cnodes) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }

    pub fn has(self, other: Cnodes) -> bool {
        self.0.iter().zip(other.0).all(|(own, other)| own & other == other)
    }
}

impl Part {
    /// From its first compute node, in the order of node cards. Absent if it lies outside a midplane.
    pub fn extent(&self, config: &BlueGene) -> Option<Range<u32>> {
        let each = CNODES / u32::from(config.io_nodes().max(1));
        let extent = match self {
            &Part::IoNodes(first, last) => u32::from(first) * each..(u32::from(last) + 1) * each,
            Part::Cnodes(corners) => {
                Cnodes::of_box(corners).map(|own| own.first()..own.first() + own.count())?
            }
        };
        (extent.end <= CNODES).then_some(extent)
    }
}
