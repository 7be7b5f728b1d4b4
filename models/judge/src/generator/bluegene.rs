//! Makes up a Blue Gene, its jobs' requests, and what happens to its blocks.

use super::{Choices, Draw};
use crate::World;
use crate::world::machine::Grid;
use schedcheck_models::{
    Action, BlockView, BlueGene, BlueGeneLimits, Cluster, Connection, Corners, Feature, Geometry, IoNode,
    Layout, Limits, Measure, Model, Name, NodeGroup, Part, PreemptMode, Request, Seconds, Select, Site,
};

const CNODES: u32 = BlueGene::MIDPLANE_CNODES;

/// A feature's chance in a case on a Blue Gene, which lacks those that are not listed.
pub(super) fn chance(feature: Feature, usual: u64) -> u64 {
    use Feature::{
        Accounting, Accounts, Arrays, Backfill, BlueGene, Cancel, Counters, Crash, Dependencies, Epilog,
        Estimates, Hold, Licenses, Multifactor, NodeChoice, NodeState, Partitions, Preemption, Reconfigure,
        Requeue, Reservations, Restart, TimeWindows, UpdateJob, UpdateLimit,
    };
    match feature {
        BlueGene => 100,
        Accounting => 5,
        Cancel | Epilog | Backfill | Estimates | Counters => usual,
        Hold | Requeue | UpdateLimit | NodeState | Reconfigure | Restart | NodeChoice | Crash => usual,
        // Policy is the same on any cluster, and would leave few steps to the blocks.
        Licenses | UpdateJob | Partitions | Accounts | Multifactor | Arrays | Dependencies => usual * 2 / 3,
        TimeWindows | Reservations | Preemption => usual * 2 / 3,
        _ => 0,
    }
}

/// Replaces the cluster's nodes with midplanes.
pub(super) fn install(choices: &mut Choices, limits: BlueGeneLimits, cluster: &mut Cluster) {
    let model = limits.model.unwrap_or_else(|| choices.one_of([Model::P, Model::Q]));
    let dimensions = model.axes().len();
    let (mut rings, most) = (vec![1u8; dimensions], choices.one_of([1, 2, 4, 4, 4, 5, 8, 8, 12, 16]));
    for _ in 0..dimensions {
        let dimension = choices.between(limits.one_row.into(), dimensions as u64 - 1) as usize;
        let others = rings.iter().product::<u8>() / rings[dimension];
        rings[dimension] = choices.one_of([2, 2, 3, 4, 4, 5]).min(most / others).max(rings[dimension]);
    }
    let points = Corners::new(rings.iter().map(|ring| (0, ring - 1))).points();
    let mut names: Vec<Name> =
        points.iter().map(|at| Name::new(&format!("bg{model}{}", Corners::spell(at)))).collect();
    if choices.percent(15) {
        names.reverse();
    }
    cluster.nodes =
        vec![NodeGroup { cpus: model.midplane_cpus(), ..NodeGroup::new(names.into_iter().collect()) }];
    let mut time = || Seconds(if limits.instant { 0 } else { choices.one_of([0, 0, 20, 60, 180]) });
    let (boot, term) = (time(), time());
    let mut config = BlueGene {
        io_nodes: choices.maybe(60, |choices| choices.pick(model.io_node_counts())).flatten(),
        layout: choices.one_of([Layout::Dynamic, Layout::Dynamic, Layout::Static, Layout::Overlap]),
        sub_blocks: model == Model::Q && choices.percent(40),
        deny_passthrough: choices.maybe(20, |choices| choices.some_of(model.axes(), 4)).unwrap_or_default(),
        boot,
        term,
        boot_attempts: choices.maybe(60, |choices| choices.between(1, 2) as u32),
        ..BlueGene::new(model)
    };
    if config.layout != Layout::Dynamic
        && let Ok(grid) = Grid::new(&config, cluster.node_names())
    {
        for _ in 0..choices.between(1, 10) {
            let (listed, site) = (config.blocks.len(), site(choices, &grid));
            config.blocks.extend(if limits.plain_lists { plain(site, &grid) } else { vec![site] });
            if crate::check_geometry(&config, cluster.node_names()).is_err() {
                config.blocks.truncate(listed);
            }
        }
    }
    cluster.bluegene = Some(Box::new(config));
}

/// A small block, a midplane, or a box that may wrap round and skip midplanes.
fn site(choices: &mut Choices, grid: &Grid) -> Site {
    let corner = choices.between(0, grid.names.len() as u64 - 1) as usize;
    let (mut midplanes, mut site) = (vec![corner], Site::default());
    let io_nodes = grid.config.io_nodes();
    if choices.percent(45) {
        for (dimension, &ring) in grid.rings.iter().enumerate() {
            let start = grid.coordinate(corner, dimension);
            let steps =
                (0..choices.part_of(ring.into()) as u8).filter(|&step| step == 0 || choices.percent(85));
            let layer =
                |step: u8| midplanes.iter().map(move |&at| grid.moved(at, dimension, (start + step) % ring));
            midplanes = steps.flat_map(layer).collect();
        }
        midplanes.sort_unstable();
        site.connection = connection(choices, grid.config.model);
        site.corner = (midplanes[0] != corner).then(|| grid.names[corner]);
    } else if io_nodes > 1 && choices.percent(65) {
        let count = 1 << choices.between(0, u64::from(io_nodes.ilog2()) - 1);
        let first = choices.between(0, u64::from(io_nodes / count) - 1) as u8 * count;
        site.part = Some(Part::IoNodes(first, first + count - 1));
    }
    Site { midplanes: midplanes.into_iter().map(|at| grid.names[at]).collect(), ..site }
}

/// The plain blocks that stand for a site: none, itself, or with a small block those that fill its midplane.
fn plain(site: Site, grid: &Grid) -> Vec<Site> {
    if let Some(Part::IoNodes(first, last)) = site.part {
        let (least, mut next, mut sites) = (last - first + 1, 0, Vec::new());
        while next < grid.config.io_nodes() {
            // Up to the site all have its size, and after it each is as large as its place allows.
            let count = if next <= first { least } else { 1 << next.trailing_zeros() };
            sites.push(Site { part: Some(Part::IoNodes(next, next + count - 1)), ..site.clone() });
            next += count;
        }
        return sites;
    }
    let is_whole_mesh = site.midplanes.len() == grid.names.len() && !site.connection.is_empty();
    let as_mesh = Site { connection: vec![Connection::Mesh], corner: None, ..site.clone() };
    let has_no_gap = grid.trace(&as_mesh).is_ok_and(|block| block.passes.is_empty());
    Vec::from_iter((has_no_gap && !is_whole_mesh).then_some(Site { corner: None, ..site }))
}

fn connection(choices: &mut Choices, model: Model) -> Vec<Connection> {
    match choices.between(0, 9) {
        0..=2 => vec![Connection::Mesh],
        3..=4 if model == Model::Q => {
            (0..4).map(|_| choices.one_of([Connection::Torus, Connection::Mesh])).collect()
        }
        _ => Vec::new(),
    }
}

/// Takes out of a cluster's policy what a Blue Gene does not have, and counts its CPUs in larger units.
pub(super) fn conform(cluster: &mut Cluster) {
    let Some(model) = cluster.bluegene.as_ref().map(|config| config.model) else { return };
    cluster.select = Select::default();
    cluster.partitions.iter_mut().for_each(|partition| partition.exclusive = false);
    for preempt in cluster.preempt.iter_mut().filter(|preempt| preempt.mode == PreemptMode::Suspend) {
        preempt.mode = PreemptMode::Requeue;
    }
    let of_qos =
        cluster.qos.iter_mut().flat_map(|qos| [&mut qos.group, &mut qos.per_user, &mut qos.per_account]);
    let of_accounts =
        cluster.accounts.iter_mut().flat_map(|account| [&mut account.group, &mut account.per_user]);
    of_qos.chain(of_accounts).for_each(|limits| scale(limits, model));
}

fn scale(limits: &mut Limits, model: Model) {
    for (_, limit) in
        limits.iter_mut().filter(|(measure, _)| matches!(measure, Measure::Cpus | Measure::RunMinutes))
    {
        *limit *= model.midplane_cpus() / 4;
    }
}

impl Draw<'_> {
    /// Puts an action into a Blue Gene's terms, if the cluster is one.
    pub fn for_bluegene(&mut self, mut action: Action) -> Action {
        let Some(machine) = &self.world.machine else { return action };
        match &mut action {
            Action::Submit(request) => self.ask_for_block(request, &machine.grid),
            Action::SetLimits(update) => {
                for limits in [&mut update.group, &mut update.per_user, &mut update.per_account] {
                    scale(limits, machine.grid.config.model);
                }
            }
            _ => {}
        }
        action
    }

    fn ask_for_block(&mut self, request: &mut Request, grid: &Grid) {
        let (choices, config) = (&mut *self.choices, &grid.config);
        (request.cpus, request.exclusive) = (None, false);
        let count = request.nodes.take();
        let listed = choices.pick(&config.blocks).and_then(|site| Some((grid.trace(&site).ok()?, site)));
        let size = match (choices.between(0, 9), listed) {
            (0..=7, Some((block, site))) => {
                request.connection = site.connection;
                block.size()
            }
            (0..=3, _) => CNODES >> choices.between(1, if config.sub_blocks { 9 } else { 4 }),
            (4..=5, _) => CNODES,
            (6, _) => {
                request.nodes = count;
                request.connection = connection(choices, config.model);
                return;
            }
            (kind, _) => {
                let lengths =
                    Geometry(grid.rings.iter().map(|&ring| choices.part_of(ring.into()) as u8).collect());
                request.connection = connection(choices, config.model);
                if kind != 9 {
                    (request.geometry, request.no_rotate) = (Some(lengths), choices.percent(50));
                    return;
                }
                lengths.midplanes() * CNODES
            }
        };
        // Just over the next smaller size, or anywhere between, is rounded up to the same.
        let least = size - (size / 2).clamp(1, CNODES) + 1;
        let between = choices.between(least.into(), size.into()) as u32;
        request.cnodes = Some(choices.one_of([size, size, least, between]));
        if size <= CNODES && choices.percent(85) {
            request.nodelist = request.nodelist.iter().copied().take(1).collect();
        }
    }

    pub fn block_error(&mut self) -> Option<Action> {
        let layout = self.world.cluster.bluegene.as_ref()?.layout;
        if self.swarm.bluegene.dynamic_errors && layout != Layout::Dynamic {
            return None;
        }
        self.on_block(|view| !view.error, Action::BlockError)
    }

    /// Mostly an I/O node of a block for which the action means something, but any may come.
    pub fn on_block(
        &mut self,
        suits: fn(&BlockView) -> bool,
        action: fn(IoNode) -> Action,
    ) -> Option<Action> {
        let machine = self.world.machine.as_deref()?;
        let (grid, any) = (&machine.grid, self.choices.percent(10));
        let blocks: Vec<_> = machine.blocks.values().filter(|block| any || suits(&block.view)).collect();
        let block = self.choices.pick(&blocks)?.footprint.as_ref().ok()?;
        let cnode = block.cnodes.first() + self.choices.part_of(block.cnodes.count().into()) as u32 - 1;
        let midplane = grid.names[self.choices.pick(&block.midplanes)?];
        Some(action(IoNode { midplane, io_node: (cnode / grid.smallest_block()) as u8 }))
    }
}

/// Clears the error of every block.
pub(super) fn heal(world: &World) -> Vec<Action> {
    let Some(machine) = &world.machine else { return Vec::new() };
    let blocks = machine.in_error.iter().filter_map(|name| machine.blocks[name].footprint.as_ref().ok());
    let resume = blocks.map(|block| {
        let io_node = (block.cnodes.first() / machine.grid.smallest_block()) as u8;
        Action::ResumeBlock(IoNode { midplane: machine.grid.names[block.midplanes[0]], io_node })
    });
    resume.collect()
}
