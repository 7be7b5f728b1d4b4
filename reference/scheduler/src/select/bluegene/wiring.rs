//! The machine's rings of midplanes, the lines that can be wired on them, and how blocks are spelled.

use schedcheck_models::{Axis, BlueGene, Connection, Corners, Model, Name, Part, Site};

use super::shape::{Line, MIDPLANE, Run, Shape};
use crate::fault::{Fault, Planted};
use crate::select::{NodeId, Nodes};

/// For each bit of a compute node's number on a Q, lowest first: its dimension of A, X, Y, Z and E, and its
/// worth there. The first five make a node card.
const CNODE_BITS: [(usize, u8); 9] = [(4, 1), (3, 1), (2, 1), (1, 1), (0, 1), (2, 2), (3, 2), (0, 2), (1, 2)];

fn cnode_coordinates(cnode: u16) -> [u8; 5] {
    let mut coordinates = [0; 5];
    for (bit, (dimension, worth)) in CNODE_BITS.into_iter().enumerate() {
        coordinates[dimension] += worth * (cnode >> bit & 1) as u8;
    }
    coordinates
}

/// Of a run that is a power of two long and starts at a multiple of that.
pub fn corners(run: Run) -> Corners {
    Corners::new(cnode_coordinates(run.first).into_iter().zip(cnode_coordinates(run.end() - 1)))
}

fn run_between(corners: &Corners) -> Option<Run> {
    let (low, high): (Vec<u8>, Vec<u8>) = corners.sides().iter().copied().unzip();
    let number = |point: Vec<u8>| (0..MIDPLANE).find(|cnode| cnode_coordinates(*cnode)[..] == point);
    let first = number(low)?;
    Some(Run { first, count: number(high)?.checked_sub(first)? + 1 })
}

/// Gives a P's three values an A.
pub fn with_a<T: Copy>(values: &[T], a: T) -> Option<[T; 4]> {
    match *values {
        [x, y, z] => Some([a, x, y, z]),
        _ => values.try_into().ok(),
    }
}

#[derive(Debug)]
pub struct Wiring {
    pub config: BlueGene,
    pub rings: [u8; 4],
    /// By node.
    pub coordinates: Vec<[u8; 4]>,
    /// In the order of their coordinates.
    pub ids: Vec<NodeId>,
    names: Vec<Name>,
    fault: Planted,
}

impl Wiring {
    /// Absent unless the nodes fill a grid.
    pub fn new(config: &BlueGene, nodes: &Nodes, fault: Planted) -> Option<Wiring> {
        let names: Vec<Name> = (0..nodes.len()).map(|id| nodes[id].name).collect();
        let locate = |name: &Name| with_a(&config.model.coordinates(*name)?, 0);
        let coordinates = names.iter().map(locate).collect::<Option<Vec<_>>>()?;
        let rings = [0, 1, 2, 3].map(|axis| coordinates.iter().map(|at| at[axis] + 1).max().unwrap_or(1));
        let mut ids: Vec<NodeId> = (0..names.len()).collect();
        ids.sort_unstable_by_key(|id| coordinates[*id]);
        let wiring = Wiring { config: config.clone(), rings, coordinates, ids, names, fault };
        let is_sound = rings.iter().all(|ring| *ring <= BlueGene::MAX_RING)
            && config.model.io_node_counts().contains(&config.io_nodes())
            && wiring.ids.iter().map(|id| wiring.coordinates[*id]).eq(wiring.whole_machine().midplanes());
        is_sound.then_some(wiring)
    }

    pub fn id(&self, midplane: [u8; 4]) -> NodeId {
        let axes = self.rings.into_iter().zip(midplane);
        self.ids[axes.fold(0, |place, (ring, at)| place * usize::from(ring) + usize::from(at))]
    }

    /// The compute nodes that one I/O node serves.
    pub fn smallest_block(&self) -> u16 {
        MIDPLANE / u16::from(self.config.io_nodes())
    }

    pub fn whole_machine(&self) -> Shape {
        Shape { lines: self.rings.map(|ring| Line::torus(ring, (1 << ring) - 1)), cnodes: Run::WHOLE }
    }

    fn line(&self, axis: usize, start: u8, owned: u32, is_mesh: bool) -> Line {
        let ring = self.rings[axis];
        let mesh = Line::mesh(ring, start, owned);
        match is_mesh {
            true => mesh,
            false if self.fault.is(Fault::TorusTakesNoRing) && mesh.length() < ring => {
                Line { is_mesh, ..mesh }
            }
            false => Line::torus(ring, owned),
        }
    }

    /// Every way to take so many midplanes of a ring, wrapping round its end, and if it `skips`, passing
    /// through one on the way.
    pub fn lines(&self, axis: usize, length: u8, is_mesh: bool, skips: bool) -> Vec<Line> {
        let ring = self.rings[axis];
        let is_denied = self.config.deny_passthrough.contains(&Axis::ALL[axis]);
        let mut lines: Vec<Line> = Vec::new();
        let skipped = std::iter::once(length).chain((1..length).filter(|_| skips && length < ring));
        for (skipped, start) in skipped.flat_map(|skipped| (0..ring).map(move |start| (skipped, start))) {
            let steps = (0..=length).filter(|step| *step != skipped);
            let line = self.line(axis, start, steps.map(|step| 1 << ((start + step) % ring)).sum(), is_mesh);
            let is_new = lines.iter().all(|other| other.owned != line.owned);
            if is_new && !(is_denied && line.passes_through() && !self.fault.is(Fault::PassThroughNotDenied))
            {
                lines.push(line);
            }
        }
        lines
    }

    /// Absent if the site names what the machine does not have.
    pub fn shape(&self, site: &Site, nodes: &Nodes) -> Option<Shape> {
        let midplanes: Vec<[u8; 4]> =
            nodes.resolve(&site.midplanes)?.into_iter().map(|id| self.coordinates[id]).collect();
        let named = site.corner.and_then(|name| nodes.id(name)).map(|id| self.coordinates[id]);
        let corner = named.filter(|at| midplanes.contains(at)).or(midplanes.iter().copied().min())?;
        let lines = [0, 1, 2, 3].map(|axis| {
            let owned = midplanes.iter().fold(0, |owned, at| owned | 1 << at[axis]);
            self.line(
                axis,
                corner[axis],
                owned,
                Connection::along(&site.connection, axis) == Connection::Mesh,
            )
        });
        let cnodes = match &site.part {
            None => Run::WHOLE,
            Some(Part::Cnodes(corners)) => run_between(corners)?,
            Some(Part::IoNodes(_, last)) if *last >= self.config.io_nodes() => return None,
            Some(Part::IoNodes(first, last)) => {
                let each = self.smallest_block();
                Run {
                    first: u16::from(*first) * each,
                    count: u16::from(last.checked_sub(*first)? + 1) * each,
                }
            }
        };
        Some(Shape { lines, cnodes })
    }

    pub fn site(&self, shape: &Shape) -> Site {
        let (run, each) = (shape.cnodes, self.smallest_block());
        let is_box = self.config.model == Model::Q && run.first.is_multiple_of(run.count);
        let part = (run != Run::WHOLE).then(|| match is_box {
            true => Part::Cnodes(corners(run)),
            false => Part::IoNodes((run.first / each) as u8, (run.end() / each - 1) as u8),
        });
        let connection =
            shape.lines.map(|line| if line.is_mesh { Connection::Mesh } else { Connection::Torus });
        let connection = match self.config.model {
            _ if !connection.contains(&Connection::Mesh) => Vec::new(),
            Model::P => vec![Connection::Mesh],
            Model::Q => connection.to_vec(),
        };
        let name = |at| self.names[self.id(at)];
        let corner = Some(shape.corner()).filter(|corner| Some(*corner) != shape.midplanes().next());
        Site { midplanes: shape.midplanes().map(name).collect(), part, connection, corner: corner.map(name) }
    }
}
