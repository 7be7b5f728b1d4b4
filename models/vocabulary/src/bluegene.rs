//! A Blue Gene's configuration, and what a job asks of one.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{ParseError, is_default, spelled, words};
use super::{Connection, Corners, JobView, Name, Request, Seconds, Site};

/// Makes a cluster a Blue Gene. Each node is a midplane, and its name ends in its coordinates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BlueGene {
    pub model: Model,
    /// For each midplane. Left out: 8.
    #[serde(default, skip_serializing_if = "is_default")]
    pub io_nodes: Option<u8>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub layout: Layout,
    /// Of a static or overlap layout, which also has a torus of the whole machine.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blocks: Vec<Site>,
    /// On a Q: jobs of less than a midplane share a block.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sub_blocks: bool,
    /// Along these, no block passes through a midplane that it does not own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deny_passthrough: Vec<Axis>,
    /// How long a block takes from free to ready.
    #[serde(default, skip_serializing_if = "is_default")]
    pub boot: Seconds,
    /// How long a block takes to become free again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub term: Seconds,
    /// This many failed boots in a row drain a block's midplanes. Left out: 3.
    #[serde(default, skip_serializing_if = "is_default")]
    pub boot_attempts: Option<u32>,
}

impl BlueGene {
    pub const MIDPLANE_CNODES: u32 = 512;
    pub const NODE_CARD_CNODES: u32 = 32;
    /// The largest that was built had 192.
    pub const MAX_MIDPLANES: usize = 512;
    /// The most midplanes along one dimension.
    pub const MAX_RING: u8 = 16;

    pub fn new(model: Model) -> BlueGene {
        BlueGene {
            model,
            io_nodes: None,
            layout: Layout::Dynamic,
            blocks: Vec::new(),
            sub_blocks: false,
            deny_passthrough: Vec::new(),
            boot: Seconds::ZERO,
            term: Seconds::ZERO,
            boot_attempts: None,
        }
    }

    pub fn io_nodes(&self) -> u8 {
        self.io_nodes.unwrap_or(8)
    }

    pub fn boot_attempts(&self) -> u32 {
        self.boot_attempts.unwrap_or(3)
    }
}

/// Which Blue Genes a target can be, so that no other is generated for it. By default, any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BlueGeneLimits {
    /// It runs no other kind of cluster.
    pub only: bool,
    /// Left out: either.
    pub model: Option<Model>,
    /// `boot` and `term` cannot be set.
    pub instant: bool,
    /// Listed blocks neither wrap round nor skip a midplane, the whole machine is a torus, and small
    /// blocks fill their midplane from the smallest up.
    pub plain_lists: bool,
    /// `block_error` needs a dynamic layout.
    pub dynamic_errors: bool,
    /// The machine is one midplane long in its first dimension.
    #[serde(skip_serializing_if = "is_default")]
    pub one_row: bool,
}

words! {
    Model, "a Blue Gene model" {
        P = "p",
        Q = "q",
    }
}

impl Model {
    pub fn axes(self) -> &'static [Axis] {
        match self {
            Model::P => &Axis::ALL[1..],
            Model::Q => Axis::ALL,
        }
    }

    /// Of one compute node.
    pub fn cores(self) -> u64 {
        match self {
            Model::P => 4,
            Model::Q => 16,
        }
    }

    pub fn midplane_cpus(self) -> u64 {
        self.cores() * u64::from(BlueGene::MIDPLANE_CNODES)
    }

    /// How many I/O nodes a midplane can have.
    pub fn io_node_counts(self) -> &'static [u8] {
        match self {
            Model::P => &[1, 2, 4, 8, 16, 32],
            Model::Q => &[1, 2, 4, 8, 16],
        }
    }

    /// The coordinates in which a midplane's name ends.
    pub fn coordinates(self, midplane: Name) -> Option<Vec<u8>> {
        let name = midplane.as_str();
        Corners::point(name.get(name.len().checked_sub(self.axes().len())?..)?)
    }
}

words! {
    Axis, "a dimension" {
        A = "a",
        X = "x",
        Y = "y",
        Z = "z",
    }
}

words! {
    #[derive(Default)]
    Layout, "a layout" {
        /// Blocks are made, split and destroyed as jobs need them.
        #[default]
        Dynamic = "dynamic",
        /// The listed blocks, which share nothing.
        Static = "static",
        /// The listed blocks, of which those that overlap take turns.
        Overlap = "overlap",
    }
}

/// Lengths in midplanes, one for each dimension: `1x2x2`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Geometry(pub Vec<u8>);

impl Geometry {
    pub fn midplanes(&self) -> u32 {
        self.0.iter().fold(1, |product, &length| product.saturating_mul(length.into()))
    }
}

impl FromStr for Geometry {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let length = |digits: &str| digits.trim().parse().ok().filter(|&length: &u8| length > 0);
        let lengths: Option<Vec<u8>> = text.split(['x', 'X']).take(5).map(length).collect();
        lengths.filter(|lengths| (3..=4).contains(&lengths.len())).map(Geometry).ok_or_else(|| {
            ParseError::new(text, "a geometry", "write three or four lengths from 1 up, as in 1x2x2")
        })
    }
}

impl fmt::Display for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(u8::to_string).collect::<Vec<_>>().join("x"))
    }
}

spelled!(Geometry, "a geometry such as 1x2x2", deserialize_str);

/// What a job asks of a Blue Gene.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BlockTerms {
    /// Compute nodes, before the scheduler rounds them up.
    pub cnodes: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub geometry: Option<Geometry>,
    /// These stay with the machine's dimensions when the geometry is rotated.
    #[serde(skip_serializing_if = "is_default")]
    pub connection: Vec<Connection>,
    #[serde(skip_serializing_if = "is_default")]
    pub no_rotate: bool,
}

impl Request {
    /// The fields that it sets and that only a Blue Gene has.
    pub fn block_fields(&self) -> impl Iterator<Item = &'static str> + use<> {
        let fields = [
            ("cnodes", self.cnodes.is_some()),
            ("geometry", self.geometry.is_some()),
            ("connection", !self.connection.is_empty()),
            ("no_rotate", self.no_rotate),
        ];
        fields.into_iter().filter_map(|(field, is_set)| is_set.then_some(field))
    }
}

impl JobView {
    pub fn is_configuring(&self) -> bool {
        self.block.as_ref().is_some_and(|block| block.configuring)
    }
}
