//! What a Blue Gene must have, what it cannot have, and what only a Blue Gene has.
//!
//! Each flaw is placed at a value whose removal cures it, as the shrinker relies on that.

use schedcheck_judge::MachineFlaw;
use schedcheck_models::{
    Action, BlueGene, Cluster, Expect, ExpectedBlocks, Layout, Model, PreemptMode, Request, Seconds, Select,
    Shape, Step, those,
};

use super::flaw::Flaw;
use super::tree;
use crate::yaml::Place;

const MOST_LISTED_BLOCKS: usize = 4096;
const NEEDS_BLUEGENE: &str = "this needs a Blue Gene, and the cluster has no `bluegene`";

type Checked = Result<(), Flaw>;

fn require(holds: bool, place: &Place, cause: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err(Flaw { place: place.clone(), cause: cause.into() }) }
}

fn refuse_keys<const N: usize>(keys: [(&str, bool); N], place: &Place) -> Checked {
    those(keys).try_for_each(|key| require(false, &place.field(key), format!("a Blue Gene takes no `{key}`")))
}

fn title(model: Model) -> String {
    format!("Blue Gene/{}", model.word().to_ascii_uppercase())
}

pub(super) fn check_cluster(cluster: &Cluster, place: &Place) -> Checked {
    let Some(config) = &cluster.bluegene else { return Ok(()) };
    let (model, own) = (title(config.model), &place.field("bluegene"));
    for (index, group) in cluster.nodes.iter().enumerate() {
        let (place, cpus) = (&place.field("nodes").item(index), config.model.midplane_cpus());
        require(
            group.cpus == cpus,
            place,
            format!("each node of a {model} is a midplane; write `cpus: {cpus}`"),
        )?;
        require(group.gres.is_empty(), &place.field("gres"), "a Blue Gene has no GRES")?;
        require(group.specialized == 0, &place.field("specialized"), "a Blue Gene has no specialized cores")?;
        let keys = [
            ("sockets", group.sockets != 1),
            ("threads", group.threads != 1),
            ("features", !group.features.is_empty()),
            ("weight", group.weight != 1),
        ];
        refuse_keys(keys, place)?;
    }
    refuse_keys([("switches", !cluster.switches.is_empty()), ("by_cpu", cluster.by_cpu)], place)?;
    require(cluster.pools.is_empty(), &place.field("pools"), "a Blue Gene has no burst buffer")?;
    let whole_nodes = "a Blue Gene gives each job a block, which may be less than a midplane";
    require(cluster.select == Select::default(), &place.field("select"), whole_nodes)?;
    for (index, partition) in cluster.partitions.iter().enumerate() {
        let place = &place.field("partitions").item(index);
        require(!partition.exclusive, &place.field("exclusive"), whole_nodes)?;
        let keys = [
            ("default_memory", partition.default_memory),
            ("default_memory_per_cpu", partition.default_memory_per_cpu),
            ("max_memory", partition.max_memory),
            ("max_memory_per_cpu", partition.max_memory_per_cpu),
        ];
        refuse_keys(keys.map(|(key, size)| (key, size.is_some())), place)?;
    }
    let suspends = cluster.preempt.is_some_and(|preempt| preempt.mode == PreemptMode::Suspend);
    require(!suspends, &place.field("preempt"), "a Blue Gene cannot suspend a job; use requeue or cancel")?;
    check_settings(config, own)?;
    schedcheck_judge::check_geometry(config, cluster.node_names()).map_err(|flaw| match flaw {
        MachineFlaw::Midplanes(cause) => Flaw { place: place.field("nodes"), cause },
        MachineFlaw::ListedBlock(index, cause) => Flaw { place: own.field("blocks").item(index), cause },
    })
}

fn check_settings(config: &BlueGene, place: &Place) -> Checked {
    // As in `mentions`, no `..`: a new field may need a check.
    let &BlueGene {
        layout,
        ref blocks,
        sub_blocks,
        ref deny_passthrough,
        boot,
        term,
        model: _,
        io_nodes: _,
        boot_attempts: _,
    } = config;
    let (model, counts) = (title(config.model), config.model.io_node_counts());
    let cause = format!("a midplane of a {model} has one of {counts:?} I/O nodes");
    require(counts.contains(&config.io_nodes()), &place.field("io_nodes"), cause)?;
    let cause = "only a Blue Gene/Q has sub-block jobs";
    require(!sub_blocks || config.model == Model::Q, &place.field("sub_blocks"), cause)?;
    let has_axes = deny_passthrough.iter().all(|axis| config.model.axes().contains(axis));
    require(has_axes, &place.field("deny_passthrough"), format!("a {model} has the dimensions x, y and z"))?;
    for (field, time) in [("boot", boot), ("term", term)] {
        require(time < Seconds::UNLIMITED, &place.field(field), "this time cannot be unlimited")?;
    }
    require(config.boot_attempts() > 0, &place.field("boot_attempts"), "a block gets at least one attempt")?;
    let cause = "a dynamic layout makes its own blocks; add `layout: static` or `layout: overlap`";
    require(blocks.is_empty() || layout != Layout::Dynamic, &place.field("blocks"), cause)?;
    let cause = format!("a layout lists at most {MOST_LISTED_BLOCKS} blocks");
    require(blocks.len() <= MOST_LISTED_BLOCKS, &place.field("blocks"), cause)
}

pub(super) fn check_step(config: Option<&BlueGene>, step: &Step, place: &Place) -> Checked {
    match step {
        Step::Do(action) => check_action(config, action, place),
        Step::Together(actions) => (actions.iter().enumerate()).try_for_each(|(index, action)| {
            check_action(config, action, &place.field("together").item(index))
        }),
        Step::Expect(expect) => check_expect(config, expect, &place.field("expect")),
        Step::Advance(_) | Step::At(_) => Ok(()),
    }
}

fn check_action(config: Option<&BlueGene>, action: &Action, step: &Place) -> Checked {
    let place = || step.field(action.verb().word());
    match (config, action) {
        (None, Action::Submit(request)) => {
            request.block_fields().try_for_each(|field| require(false, &place().field(field), NEEDS_BLUEGENE))
        }
        (None, _) => require(action.io_node().is_none(), step, NEEDS_BLUEGENE),
        (Some(config), Action::Submit(request)) => check_request(config, request, &place()),
        (Some(_), Action::Update(update)) => {
            require(update.memory.is_none(), &place().field("memory"), "memory comes with a block's nodes")
        }
        (Some(_), Action::Suspend(_) | Action::Resume(_)) => {
            require(false, step, "a Blue Gene cannot suspend a job")
        }
        (Some(_), Action::AddNodes(_) | Action::RemoveNodes(_)) => {
            require(false, step, "a Blue Gene's midplanes are fixed by its wiring; use `down` or `drain`")
        }
        (Some(config), _) => check_io_node(config, action.io_node().map(|at| at.io_node), &place()),
    }
}

fn check_io_node(config: &BlueGene, io_node: Option<u8>, place: &Place) -> Checked {
    let count = config.io_nodes();
    let cause = format!("a midplane's I/O nodes are numbered from 0 to {}", count - 1);
    require(io_node.is_none_or(|io_node| io_node < count), &place.field("io_node"), cause)
}

fn check_request(config: &BlueGene, request: &Request, place: &Place) -> Checked {
    let foreign = [
        ("cpus", request.cpus.is_some()),
        ("memory", request.memory.is_some()),
        ("exclusive", request.exclusive),
    ];
    for (field, is_set) in foreign {
        let cause = "a job on a Blue Gene gets whole compute nodes; ask with `cnodes`, `nodes` or `geometry`";
        require(!is_set, &place.field(field), cause)?;
    }
    let shape = tree(&Shape { nodes: None, memory: None, ..request.shape() });
    for key in shape.as_object().into_iter().flat_map(|fields| fields.keys()) {
        refuse_keys([(key, true)], place)?;
    }
    let cause = "a Blue Gene has no node health check";
    require(request.health_check == Default::default(), &place.field("health_check"), cause)?;
    let cause = "give only one of `cnodes`, `nodes` (midplanes) and `geometry`";
    require(request.nodes.is_none() || request.cnodes.is_none(), &place.field("nodes"), cause)?;
    require(
        request.geometry.is_none() || request.nodes.or(request.cnodes).is_none(),
        &place.field("geometry"),
        cause,
    )?;
    require(request.cnodes != Some(0), &place.field("cnodes"), "a job needs at least one compute node")?;
    let (model, dimensions) = (title(config.model), config.model.axes().len());
    let fits = request.geometry.as_ref().is_none_or(|geometry| geometry.0.len() == dimensions);
    require(fits, &place.field("geometry"), format!("a geometry on a {model} has {dimensions} lengths"))?;
    let cause = "`no_rotate` needs a `geometry`";
    require(!request.no_rotate || request.geometry.is_some(), &place.field("no_rotate"), cause)?;
    let fits = request.connection.len() <= 1 || (config.model, request.connection.len()) == (Model::Q, 4);
    let cause = "give one connection, or on a Blue Gene/Q one for each of the four dimensions";
    require(fits, &place.field("connection"), cause)
}

fn check_expect(config: Option<&BlueGene>, expect: &Expect, place: &Place) -> Checked {
    let Some(blocks) = &expect.blocks else { return Ok(()) };
    let Some(config) = config else { return require(false, place, NEEDS_BLUEGENE) };
    let alone = Expect { blocks: expect.blocks.clone(), ..Expect::default() };
    require(*expect == alone, place, "`blocks` needs an `expect` of its own")?;
    let place = &place.field("blocks");
    let ExpectedBlocks {
        job,
        midplane,
        io_node,
        cnodes,
        configuring,
        count: _,
        sizes: _,
        state: _,
        error: _,
    } = *blocks;
    let picks = ExpectedBlocks { job, midplane, io_node, ..ExpectedBlocks::default() };
    require(*blocks != picks, place, "this expects nothing; add `count` or `state`, for example")?;
    require(
        io_node.is_none() || midplane.is_some(),
        &place.field("io_node"),
        "`io_node` needs a `midplane`",
    )?;
    let of_job = cnodes.is_some() || configuring.is_some();
    require(!of_job || job.is_some(), place, "`cnodes` and `configuring` need a `job`")?;
    check_io_node(config, io_node, place)
}
