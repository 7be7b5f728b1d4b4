//! `NodeName` lines as nodes with shapes.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use schedcheck_models::{MAX_NODES, Name, NameMap};

use super::conf::{Conf, Record};
use super::notes::Notes;
use super::place::{Place, Result, SiteError};
use super::setting::Setting;
use super::shape::{self, Processors, Shape};
use super::traits::{self, Traits};
use super::{gres, release};

/// How the states that a node may be given begin.
const STATES: [&str; 10] =
    ["unknown", "idle", "down", "drain", "fail", "future", "cloud", "allocated", "mixed", "external"];

pub struct Node {
    /// The site's own name, which must reach no output.
    pub name: Name,
    pub shape: usize,
    pub line: usize,
}

pub struct NodeLine {
    pub place: Place,
    pub nodes: Range<usize>,
    pub features: Option<Setting>,
    pub processors: Processors,
    pub traits: usize,
}

#[derive(Default)]
pub struct Inventory {
    /// In declared order.
    pub nodes: Vec<Node>,
    pub lines: Vec<NodeLine>,
    pub shapes: Vec<Shape>,
    pub traits: Vec<Traits>,
    shape_numbers: BTreeMap<Shape, usize>,
    numbers: NameMap<usize>,
}

impl Inventory {
    pub fn number_of_shape(&mut self, shape: Shape) -> usize {
        *self.shape_numbers.entry(shape).or_insert_with_key(|shape| {
            self.shapes.push(shape.clone());
            self.shapes.len() - 1
        })
    }

    pub fn line_of(&self, node: usize) -> &NodeLine {
        &self.lines[self.nodes[node].line]
    }

    pub fn number_of(&self, node: Name) -> Option<usize> {
        self.numbers.get(&node).copied()
    }
}

/// An error about one name of a list, which it does not repeat.
pub fn about_name(list: &Setting, index: usize, cause: &str) -> SiteError {
    list.error(format_args!("has a node that {cause}: number {} of the list", index + 1))
}

pub fn inventory(conf: &mut Conf, notes: &mut Notes) -> Result<Inventory> {
    let mut inventory = Inventory::default();
    let mut records = std::mem::take(&mut conf.nodes);
    for (line, Record { head, settings }) in records.iter_mut().enumerate() {
        let first = inventory.nodes.len();
        for (index, &name) in head.hostlist()?.iter().enumerate() {
            if inventory.nodes.len() == MAX_NODES {
                return Err(head.place.error(format_args!("the site has more than {MAX_NODES} nodes")));
            } else if inventory.numbers.insert(name, inventory.nodes.len()).is_some() {
                return Err(about_name(head, index, "is declared twice"));
            }
            conf.keep_private(name.as_str());
            inventory.nodes.push(Node { name, shape: 0, line });
        }
        if inventory.nodes.len() == first {
            return Err(head.error("names no node"));
        } else if head.is("all") {
            return Err(head.error("cannot be ALL, which stands for every node"));
        }
        let (place, features) = (head.place.clone(), settings.take_either("Feature", "Features"));
        inventory.lines.push(NodeLine {
            place,
            nodes: first..inventory.nodes.len(),
            features,
            processors: Processors::default(),
            traits: 0,
        });
    }
    let (is_reported, gres_types) = (reports_hardware(conf, notes)?, conf.settings.take("GresTypes"));
    let gres_types: HashSet<&str> = gres_types.iter().flat_map(Setting::items).collect();
    let mut traits = traits::Table::default();
    // Whether the name of a GRES or a feature may be shown depends on the names of all nodes.
    for (line, Record { head, mut settings }) in records.into_iter().enumerate() {
        let processors = shape::processors(&head, &mut settings, notes)?;
        let Processors { cpus, specialized, sockets, threads, .. } = processors;
        let memory = shape::memory(&mut settings, cpus, is_reported, notes)?;
        let gres = settings.take("Gres").map(|list| gres::declared(&list, &gres_types, conf, notes));
        let gres = gres.transpose()?.unwrap_or_default();
        let shape = Shape { cpus, specialized, sockets, threads, memory, gres, gpu_sockets: Vec::new() };
        let shape = inventory.number_of_shape(shape);
        inventory.nodes[inventory.lines[line].nodes.clone()].iter_mut().for_each(|node| node.shape = shape);
        let line = &mut inventory.lines[line];
        line.processors = processors;
        line.traits = traits.read(line.features.as_ref(), &mut settings, conf, notes)?;
        if let Some(state) = settings.take("State").filter(|state| !state.is("unknown") && !state.is("idle"))
        {
            if !STATES.iter().any(|word| state.begins_with(word)) {
                return Err(state.error("must be UNKNOWN, DOWN, DRAIN, FAIL, FAILING, FUTURE or CLOUD"));
            }
            notes.overridden("node State", "every node starts in service");
        }
        notes.leave_out(settings, "node ");
    }
    Ok(Inventory { traits: traits.all, ..inventory })
}

/// Whether Slurm schedules by what nodes report, and not by the file.
fn reports_hardware(conf: &mut Conf, notes: &mut Notes) -> Result<bool> {
    let Some(fast) = conf.settings.take("FastSchedule") else { return Ok(false) };
    let level = fast.number(u64::MAX)?;
    if level != 1 {
        notes.only_in(release::FAST_SCHEDULE, &fast);
    }
    if level == 0 {
        notes.overridden(
            "FastSchedule=0",
            "nodes have what the file states, which is the least that they may report",
        );
    }
    Ok(level == 0)
}
