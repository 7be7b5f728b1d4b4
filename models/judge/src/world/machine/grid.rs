//! The geometry of a Blue Gene, and the hardware that a block at some site takes.
//!
//! Everything is worked out from what a site lists. Nothing here knows how a scheduler chooses one.

use std::collections::BTreeSet;

use crate::catalog::Symptom;
use schedcheck_models::{
    Axis, BlockTerms, BlueGene, CNODES, Cnodes, Connection, Corners, Geometry, IoNode, Model, Name, NameMap,
    Part, Site,
};

/// A midplane's place in the order of coordinates.
pub(crate) type Midplane = usize;

/// Leads from a midplane to the next one up its ring.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cable {
    pub from: Midplane,
    pub dimension: usize,
}

/// The hardware of a legal block. Its lists are sorted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Footprint {
    pub midplanes: Vec<Midplane>,
    /// On each of them.
    pub cnodes: Cnodes,
    pub lengths: Vec<u8>,
    /// Along each dimension in which it is longer than one midplane.
    pub connection: Vec<Option<Connection>>,
    pub cables: Vec<Cable>,
    /// The midplanes that it does not own and its cables lead through, each with the dimension.
    pub passes: Vec<(Midplane, usize)>,
}

impl Footprint {
    pub fn size(&self) -> u32 {
        self.midplanes.len() as u32 * self.cnodes.count()
    }

    pub fn owns(&self, midplane: Midplane) -> bool {
        self.midplanes.binary_search(&midplane).is_ok()
    }

    /// The midplanes that it owns or passes through.
    pub fn touched(&self) -> impl Iterator<Item = Midplane> + '_ {
        self.midplanes.iter().copied().chain(self.passes.iter().map(|&(midplane, _)| midplane))
    }

    /// A mesh of a whole ring is the same block from whichever corner it runs.
    pub fn identity(&self) -> impl Ord + '_ {
        (&self.midplanes, self.cnodes.0, &self.connection, &self.passes)
    }

    /// Legal small blocks are whole I/O nodes, so they share one just if they share a compute node.
    pub fn shared_midplane(&self, other: &Footprint) -> Option<Midplane> {
        self.midplanes.iter().copied().find(|&at| other.owns(at)).filter(|_| self.cnodes.meets(other.cnodes))
    }

    pub fn shared_cables<'a>(&'a self, other: &'a Footprint) -> impl Iterator<Item = Cable> + 'a {
        self.cables.iter().copied().filter(|cable| other.cables.binary_search(cable).is_ok())
    }

    pub fn may_conflict(&self, other: &Footprint) -> bool {
        self.shared_midplane(other).is_some() || self.shared_cables(other).next().is_some()
    }
}

/// Why no block can lie at some site.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Illegal {
    pub symptom: Symptom,
    pub rule: String,
}

fn ensure(holds: bool, symptom: Symptom, rule: impl FnOnce() -> String) -> Result<(), Illegal> {
    if holds { Ok(()) } else { Err(Illegal { symptom, rule: rule() }) }
}

pub(crate) struct Grid {
    pub config: BlueGene,
    /// How many midplanes each ring has, by dimension.
    pub rings: Vec<u8>,
    pub names: Vec<Name>,
    places: NameMap<Midplane>,
}

impl Grid {
    /// Fails with the reason why these nodes are no machine.
    pub fn new(config: &BlueGene, nodes: impl Iterator<Item = Name>) -> Result<Grid, String> {
        let (model, dimensions) = (config.model, config.model.axes().len());
        let mut located = Vec::new();
        for name in nodes.take(BlueGene::MAX_MIDPLANES + 1) {
            let unnamed =
                || format!("the midplane `{name}` must end in {dimensions} coordinates, each 0-9 or A-Z");
            located.push((model.coordinates(name).ok_or_else(unnamed)?, name));
        }
        if located.len() > BlueGene::MAX_MIDPLANES {
            return Err(format!("a Blue Gene has at most {} midplanes", BlueGene::MAX_MIDPLANES));
        }
        located.sort();
        if let Some(pair) = located.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(format!(
                "the midplanes `{}` and `{}` have the same coordinates",
                pair[0].1, pair[1].1
            ));
        }
        let ring = |dimension: usize| located.iter().map(|(at, _)| at[dimension]).max().unwrap_or(0) + 1;
        let rings: Vec<u8> = (0..dimensions).map(ring).collect();
        if rings.iter().any(|&ring| ring > BlueGene::MAX_RING) {
            return Err(format!("a Blue Gene has at most {} midplanes in a row", BlueGene::MAX_RING));
        }
        let whole = Corners::new(rings.iter().map(|ring| (0, ring - 1)));
        if whole.volume() != located.len() as u64 {
            return Err(format!("the midplanes must fill a box that starts at zero, such as {whole}"));
        }
        let names: Vec<Name> = located.into_iter().map(|(_, name)| name).collect();
        let places = names.iter().enumerate().map(|(place, &name)| (name, place)).collect();
        Ok(Grid { config: config.clone(), rings, names, places })
    }

    pub fn place(&self, name: Name) -> Option<Midplane> {
        self.places.get(&name).copied()
    }

    fn stride(&self, dimension: usize) -> usize {
        self.rings[dimension + 1..].iter().map(|&ring| usize::from(ring)).product()
    }

    pub fn coordinate(&self, midplane: Midplane, dimension: usize) -> u8 {
        (midplane / self.stride(dimension) % usize::from(self.rings[dimension])) as u8
    }

    /// The midplane of the same ring that has this coordinate.
    pub fn moved(&self, midplane: Midplane, dimension: usize, to: u8) -> Midplane {
        let stride = self.stride(dimension);
        midplane - usize::from(self.coordinate(midplane, dimension)) * stride + usize::from(to) * stride
    }

    pub fn axis(&self, dimension: usize) -> Axis {
        self.config.model.axes()[dimension]
    }

    /// A P has split cables along X, with which it can wire blocks that plain rings cannot.
    pub fn is_plain_ring(&self, dimension: usize) -> bool {
        (self.config.model, self.axis(dimension)) != (Model::P, Axis::X)
    }

    pub fn denied_passes<'a>(&'a self, block: &'a Footprint) -> impl Iterator<Item = (Midplane, usize)> + 'a {
        let denied = &self.config.deny_passthrough;
        block.passes.iter().copied().filter(|&(_, dimension)| denied.contains(&self.axis(dimension)))
    }

    /// The compute nodes behind one I/O node, which make the smallest block.
    pub fn smallest_block(&self) -> u32 {
        (CNODES / u32::from(self.config.io_nodes().max(1))).max(1)
    }

    pub fn has_io_node(&self, block: &Footprint, at: IoNode) -> bool {
        let first = u32::from(at.io_node) * self.smallest_block();
        self.place(at.midplane).is_some_and(|midplane| block.owns(midplane))
            && block.cnodes.meets(Cnodes::run(first..first + 1))
    }

    pub fn is_sub_block_job(&self, asked: &BlockTerms) -> bool {
        self.config.sub_blocks && asked.cnodes <= CNODES / 2
    }

    /// How many compute nodes a request gets.
    pub fn granted(&self, asked: &BlockTerms) -> u32 {
        let mut size = if self.is_sub_block_job(asked) { 1 } else { self.smallest_block() };
        while size < asked.cnodes.min(CNODES) {
            size *= 2;
        }
        size.saturating_mul(asked.cnodes.div_ceil(CNODES))
    }

    pub fn whole_machine(&self) -> Site {
        Site { midplanes: self.names.iter().copied().collect(), ..Site::default() }
    }

    pub fn trace(&self, site: &Site) -> Result<Footprint, Illegal> {
        let dimensions = self.rings.len();
        let mut midplanes: Vec<Midplane> =
            site.midplanes.iter().filter_map(|&name| self.place(name)).collect();
        midplanes.sort_unstable();
        midplanes.dedup();
        ensure(
            !midplanes.is_empty() && midplanes.len() == site.midplanes.len(),
            Symptom::UnknownMidplanes,
            || "a block has one or more midplanes of the machine, each once".into(),
        )?;
        let given = site.connection.len();
        ensure(
            given <= 1 || given == dimensions && self.config.model == Model::Q,
            Symptom::Connections,
            || "a block has one connection, or on a Q one for each of the four dimensions".into(),
        )?;
        let taken = |dimension| midplanes.iter().map(|&at| self.coordinate(at, dimension)).collect();
        let taken: Vec<BTreeSet<u8>> = (0..dimensions).map(taken).collect();
        ensure(
            taken.iter().map(BTreeSet::len).product::<usize>() == midplanes.len(),
            Symptom::NotABox,
            || "the midplanes of a block form a box".into(),
        )?;
        let corner = site.corner.map_or(Some(midplanes[0]), |name| self.place(name));
        let corner = corner.filter(|corner| midplanes.contains(corner));
        ensure(corner.is_some(), Symptom::CornerOutside, || {
            "the corner is one of the block's midplanes".into()
        })?;
        ensure(site.part.is_none() || midplanes.len() == 1, Symptom::SmallBlockOnSeveralMidplanes, || {
            "a small block lies in one midplane".into()
        })?;
        let cnodes = site.part.as_ref().map_or(Ok(Cnodes::ALL), |part| self.small_block(part))?;
        Ok(self.wire(midplanes, corner.unwrap_or_default(), &site.connection, cnodes))
    }

    fn small_block(&self, part: &Part) -> Result<Cnodes, Illegal> {
        let (smallest, io_nodes) = (self.smallest_block(), self.config.io_nodes());
        let cnodes = match part {
            &Part::IoNodes(first, last) => (last < io_nodes)
                .then(|| Cnodes::run(u32::from(first) * smallest..(u32::from(last) + 1) * smallest)),
            Part::Cnodes(corners) => Cnodes::of_box(corners).filter(|_| self.config.model == Model::Q),
        };
        ensure(cnodes.is_some(), Symptom::SmallBlockOutsideItsMidplane, || {
            format!(
                "a part lies in the I/O nodes 0-{}, or on a Q in the box 00000x33331",
                io_nodes.max(1) - 1
            )
        })?;
        let cnodes = cnodes.unwrap_or_default();
        let (first, size) = (cnodes.first(), cnodes.count());
        ensure(size.is_power_of_two() && size >= smallest, Symptom::SmallBlockOfNoLegalSize, || {
            format!("a small block has a power of two of compute nodes, from {smallest} up, and not {size}")
        })?;
        ensure(
            first % size == 0 && cnodes == Cnodes::run(first..first + size),
            Symptom::SmallBlockMisaligned,
            || "a small block is a run of node cards that starts at a multiple of its own size".into(),
        )?;
        Ok(cnodes)
    }

    /// The midplanes are a sorted box that has the corner.
    pub fn wire(
        &self,
        midplanes: Vec<Midplane>,
        corner: Midplane,
        asked: &[Connection],
        cnodes: Cnodes,
    ) -> Footprint {
        let (lengths, connection, cables, passes) = Default::default();
        let mut block = Footprint { midplanes, cnodes, lengths, connection, cables, passes };
        for (dimension, &ring) in self.rings.iter().enumerate() {
            let start = self.coordinate(corner, dimension);
            let step = |from: Midplane, steps: u8| self.moved(from, dimension, (start + steps) % ring);
            let owned: Vec<u8> = (0..ring).filter(|&steps| block.owns(step(corner, steps))).collect();
            let connection = (owned.len() > 1).then(|| Connection::along(asked, dimension));
            let reach = match connection {
                None => 0,
                Some(Connection::Mesh) => owned[owned.len() - 1],
                Some(Connection::Torus) => ring,
            };
            block.lengths.push(owned.len() as u8);
            block.connection.push(connection);
            for &row in block.midplanes.iter().filter(|&&at| self.coordinate(at, dimension) == start) {
                for steps in 0..reach {
                    block.cables.push(Cable { from: step(row, steps), dimension });
                    block.passes.extend((!owned.contains(&steps)).then(|| (step(row, steps), dimension)));
                }
            }
        }
        block.cables.sort_unstable();
        block.passes.sort_unstable();
        block
    }

    /// Fails with the way in which a block of the right size is not what a job asked for.
    pub fn has_shape(&self, block: &Footprint, asked: &BlockTerms) -> Result<(), Symptom> {
        let sorted = |lengths: &[u8]| {
            let mut lengths = lengths.to_vec();
            lengths.sort_unstable();
            lengths
        };
        match &asked.geometry {
            Some(Geometry(lengths)) if sorted(lengths) != sorted(&block.lengths) => {
                return Err(Symptom::OtherGeometry);
            }
            Some(Geometry(lengths)) if asked.no_rotate && *lengths != block.lengths => {
                return Err(Symptom::Rotated);
            }
            _ => {}
        }
        let is_wired = |(dimension, own): (usize, &Option<Connection>)| {
            own.is_none_or(|own| own == Connection::along(&asked.connection, dimension))
        };
        if block.connection.iter().enumerate().all(is_wired) { Ok(()) } else { Err(Symptom::OtherConnection) }
    }
}
