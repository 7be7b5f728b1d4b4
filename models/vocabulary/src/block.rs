//! Blue Gene blocks: where they lie, and how a target shows them. Nothing here says which are legal.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{ParseError, is_default, list, spelled, words};
use super::{Hostlist, Name};

/// A box given by two corners, with one base-36 digit for each dimension: `000x011`, or `011` alone.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Corners(Vec<(u8, u8)>);

impl Corners {
    pub const MOST_DIMENSIONS: usize = 5;

    /// From the least and the greatest coordinate in each dimension.
    pub fn new(sides: impl IntoIterator<Item = (u8, u8)>) -> Corners {
        Corners(sides.into_iter().collect())
    }

    pub fn sides(&self) -> &[(u8, u8)] {
        &self.0
    }

    pub fn volume(&self) -> u64 {
        self.0.iter().map(|&(low, high)| (low..=high).len() as u64).product()
    }

    /// Every point, with the last dimension counting fastest.
    pub fn points(&self) -> Vec<Vec<u8>> {
        self.0.iter().fold(vec![Vec::new()], |stems, &(low, high)| {
            stems.iter().flat_map(|stem| (low..=high).map(move |at| [stem, &[at][..]].concat())).collect()
        })
    }

    /// Reads a point such as `01A`.
    pub fn point(digits: &str) -> Option<Vec<u8>> {
        let digit = |c: char| c.to_digit(36).filter(|_| !c.is_ascii_lowercase()).map(|digit| digit as u8);
        digits.chars().map(digit).collect()
    }

    pub fn spell(point: &[u8]) -> String {
        point.iter().map(|&at| char::from_digit(at.into(), 36).unwrap_or('?').to_ascii_uppercase()).collect()
    }

    pub(super) fn read(text: &str) -> Result<Corners, String> {
        let (low, high) = text.split_once('x').unwrap_or((text, text));
        let corners = Corners::point(low).zip(Corners::point(high)).filter(|(low, high)| {
            low.len() == high.len() && (3..=Corners::MOST_DIMENSIONS).contains(&low.len())
        });
        let (low, high) = corners.ok_or_else(|| {
            format!("`{text}` is no box: each corner has the same 3 to 5 digits, from 0-9 and A-Z")
        })?;
        let corners = Corners::new(low.into_iter().zip(high));
        let is_ordered = corners.0.iter().all(|(low, high)| low <= high);
        if is_ordered { Ok(corners) } else { Err(format!("the box `{text}` runs backwards")) }
    }
}

impl FromStr for Corners {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Corners::read(text.trim()).map_err(|cause| ParseError::new(text, "a box", cause))
    }
}

impl fmt::Display for Corners {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (low, high): (Vec<u8>, Vec<u8>) = self.0.iter().copied().unzip();
        write!(f, "{}x{}", Corners::spell(&low), Corners::spell(&high))
    }
}

spelled!(Corners, "a box such as 00000x11111", deserialize_str);

/// A part of one midplane.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Part {
    /// The first and the last I/O node, as a P shows it: `2-3`, or `2` alone.
    IoNodes(u8, u8),
    /// Compute nodes of the 4x4x4x4x2 midplane, as a Q shows them: `00200x11311`.
    Cnodes(Corners),
}

impl FromStr for Part {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text.contains('x') {
            return text.parse().map(Part::Cnodes);
        }
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Part::IoNodes(first, last)),
            _ => Err(ParseError::new(
                text,
                "a part of a midplane",
                "write I/O nodes as 2-3, or compute nodes as 00000x11111",
            )),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Part::IoNodes(first, last) if first == last => write!(f, "{first}"),
            Part::IoNodes(first, last) => write!(f, "{first}-{last}"),
            Part::Cnodes(corners) => corners.fmt(f),
        }
    }
}

spelled!(Part, "a part of a midplane such as 2-3", deserialize_str);

words! {
    #[derive(Default)]
    Connection, "a connection" {
        /// Takes the whole ring of cables, and passes through the midplanes that it does not own.
        #[default]
        Torus = "torus",
        /// Takes the cables from its first midplane to its last.
        Mesh = "mesh",
    }
}

impl Connection {
    /// A list holds one for each dimension, one for all, or none for a torus.
    pub fn along(list: &[Connection], dimension: usize) -> Connection {
        list.get(dimension).or(list.first()).copied().unwrap_or_default()
    }
}

/// Where a block lies and how it is wired.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub midplanes: Hostlist,
    /// Makes it a small block.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: Option<Part>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "list")]
    pub connection: Vec<Connection>,
    /// The midplane from which a mesh runs upward, round the end of a ring if need be. Left out: the lowest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub corner: Option<Name>,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.midplanes.fmt(f)?;
        if let Some(part) = &self.part {
            write!(f, "[{part}]")?;
        }
        if self.midplanes.len() > 1 {
            let words: Vec<&str> = self.connection.iter().map(|connection| connection.word()).collect();
            write!(f, " as {}", if words.is_empty() { "torus".to_string() } else { words.join(",") })?;
        }
        Ok(())
    }
}

words! {
    #[derive(Default)]
    BlockState, "a block state" {
        /// Defined, and holding no hardware.
        #[default]
        Free = "free",
        Boot = "boot",
        /// Booted, with or without jobs.
        Ready = "ready",
        /// On its way back to free.
        Term = "term",
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BlockView {
    pub block: Name,
    pub site: Arc<Site>,
    pub state: BlockState,
    /// Takes no job.
    #[serde(skip_serializing_if = "is_default")]
    pub error: bool,
}

/// The block of a job that is on nodes, or the trial block that the plan keeps for one that waits.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct JobBlock {
    /// A trial block needs none.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<Name>,
    pub site: Arc<Site>,
    /// A sub-block job's compute nodes, counted from the corner of the midplane.
    #[serde(skip_serializing_if = "is_default")]
    pub sub_block: Option<Corners>,
    /// The job is running, but its script waits for the block to be ready.
    #[serde(skip_serializing_if = "is_default")]
    pub configuring: bool,
}

/// Names blocks by hardware, as each target has its own names for them: every block that has this I/O node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IoNode {
    pub midplane: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub io_node: u8,
}

impl From<Name> for IoNode {
    fn from(midplane: Name) -> Self {
        IoNode { midplane, io_node: 0 }
    }
}

/// An `expect` of blocks. `job`, `midplane` and `io_node` pick them; with none of these, it is of all blocks.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExpectedBlocks {
    #[serde(skip_serializing_if = "is_default")]
    pub job: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub midplane: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub io_node: Option<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<u32>,
    /// The compute nodes of each, in any order.
    #[serde(skip_serializing_if = "is_default")]
    pub sizes: Option<Vec<u32>>,
    /// This and `error` hold for each, and there is at least one.
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<BlockState>,
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<bool>,
    /// How many compute nodes the job was given.
    #[serde(skip_serializing_if = "is_default")]
    pub cnodes: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub configuring: Option<bool>,
}
