//! `NodeName` lines as nodes with shapes.

use std::collections::BTreeMap;
use std::ops::Range;

use schedcheck_models::{Bytes, MAX_NODES, Name, NameMap};

use super::gres::{self, Gres};
use super::notes::Notes;
use super::records::{Conf, Record, Settings};
use super::syntax::{Place, Setting};
use super::{Result, SiteError};

const MOST_CPUS: u64 = 65_533;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub cpus: u64,
    pub specialized: u64,
    pub memory: Bytes,
    pub gres: Gres,
}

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
}

#[derive(Default)]
pub struct Inventory {
    /// In declared order.
    pub nodes: Vec<Node>,
    pub lines: Vec<NodeLine>,
    pub shapes: Vec<Shape>,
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
        }
        let (place, features) = (head.place.clone(), settings.take("Features"));
        features.iter().for_each(|_| notes.left_out("node Features", "only selects nodes for node sets"));
        inventory.lines.push(NodeLine { place, nodes: first..inventory.nodes.len(), features });
    }
    // Whether the name of a GRES may be shown depends on the names of all nodes.
    for (line, Record { head, mut settings }) in records.into_iter().enumerate() {
        let shape = inventory.number_of_shape(shape(&head, &mut settings, conf, notes)?);
        inventory.nodes[inventory.lines[line].nodes.clone()].iter_mut().for_each(|node| node.shape = shape);
        if settings.take("State").is_some_and(|state| !state.is("unknown") && !state.is("idle")) {
            notes.overridden("node State", "every node starts in service");
        }
        notes.leave_out(settings, "node ");
    }
    Ok(inventory)
}

fn shape(head: &Setting, settings: &mut Settings, conf: &Conf, notes: &mut Notes) -> Result<Shape> {
    // Slurm reads a zero here as one.
    let mut count = |key| Ok(settings.take_number(key, MOST_CPUS)?.map(|count| count.max(1)));
    let (given, boards, per_board) = (count("CPUs")?, count("Boards")?, count("SocketsPerBoard")?);
    let sockets = per_board.map(|sockets| sockets * boards.unwrap_or(1)).or(count("Sockets")?);
    let (cores, threads) = (count("CoresPerSocket")?.unwrap_or(1), count("ThreadsPerCore")?.unwrap_or(1));
    let filled = given.filter(|cpus| cpus % (cores * threads) == 0).map(|cpus| cpus / (cores * threads));
    let sockets = sockets.or(filled).or(boards).unwrap_or(1);
    let sound = [sockets * cores * threads, sockets * cores, sockets];
    let cpus = given.filter(|cpus| sound.contains(cpus)).unwrap_or(sound[0]);
    if cpus > MOST_CPUS {
        return Err(head.place.error(format_args!("a node has at most {MOST_CPUS} CPUs")));
    } else if given.is_some_and(|given| given != cpus) {
        notes.overridden(
            "node CPUs",
            "does not fit the sockets, cores and threads; as in Slurm, their product counts",
        );
    }
    if threads > 1 || (sockets > 1 && cores > 1) {
        let setting = if threads > 1 { "node ThreadsPerCore" } else { "node Sockets" };
        notes.overridden(setting, "each CPU is a whole core, and all are in one socket");
    }

    let per_core = if cpus == sound[0] { threads } else { 1 };
    let by_count = settings.take_number("CoreSpecCount", MOST_CPUS)?.unwrap_or(0) * per_core;
    let specialized = match settings.take("CPUSpecList") {
        Some(list) => list.names_in(&format!("c[{}]", list.value))?.len() as u64,
        None => by_count,
    };
    let mebibytes = settings.take_number("RealMemory", 1 << 40)?.unwrap_or(1);
    let usable = mebibytes.saturating_sub(settings.take_number("MemSpecLimit", 1 << 40)?.unwrap_or(0));
    if specialized >= cpus || usable == 0 {
        return Err(head.place.error("the nodes have no CPU or no memory left for jobs"));
    }
    let gres = settings.take("Gres").map(|list| gres::declared(&list, conf, notes)).transpose()?;
    Ok(Shape { cpus, specialized, memory: Bytes::mebibytes(usable), gres: gres.unwrap_or_default() })
}
