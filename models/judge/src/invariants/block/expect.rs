//! A scenario's `expect` of blocks.

use crate::World;
use crate::catalog::{Expectation, Symptom};
use crate::invariants::verdicts::Verdict;
use crate::world::machine::Block;
use schedcheck_models::{BlockView, ExpectedBlocks, IoNode, Name};

pub(in crate::invariants) fn check(world: &World, expected: &ExpectedBlocks) -> Verdict {
    let Some(machine) = &world.machine else {
        fail!(Symptom::Unexpected(Expectation::Blocks), "there are blocks", "this is no Blue Gene")
    };
    let job = expected.job.and_then(|name| world.job(name)).filter(|job| job.view.state.is_on_nodes());
    let is_picked = |block: &&Block| {
        let own = job.and_then(|job| job.view.block.as_ref()?.name);
        let has = |midplane: Name| match (expected.io_node, &block.footprint) {
            (Some(io_node), Ok(own)) => machine.grid.has_io_node(own, IoNode { midplane, io_node }),
            _ => block.view.site.midplanes.contains(&midplane),
        };
        (expected.job.is_none() || own == Some(block.view.block)) && expected.midplane.is_none_or(has)
    };
    let blocks: Vec<&Block> = machine.blocks.values().filter(is_picked).collect();
    if let Some(count) = expected.count {
        require!(
            blocks.len() == count as usize,
            Symptom::Unexpected(Expectation::BlockCount),
            "{count} blocks",
            ("there are {}", blocks.len())
        );
    }
    if let Some(mut wanted) = expected.sizes.clone() {
        let size = |block: &&Block| block.footprint.as_ref().map_or(0, |footprint| footprint.size());
        let mut sizes: Vec<u32> = blocks.iter().map(size).collect();
        sizes.sort_unstable();
        wanted.sort_unstable();
        require!(
            sizes == wanted,
            Symptom::Unexpected(Expectation::BlockSizes),
            "blocks of {wanted:?} compute nodes",
            "they have {sizes:?}"
        );
    }
    let needs_one = expected.state.is_some() || expected.error.or(expected.configuring).is_some();
    require!(
        !needs_one || !blocks.is_empty(),
        Symptom::Unexpected(Expectation::BlockCount),
        "there is such a block",
        "there is none"
    );
    let not = |is: bool| if is { "" } else { " not" };
    for BlockView { site, state, error, .. } in blocks.iter().map(|block| &block.view) {
        let wanted = expected.state.unwrap_or(*state);
        require!(
            wanted == *state,
            Symptom::Unexpected(Expectation::BlockState),
            "{site} is in the state {wanted}",
            "it is in {state}"
        );
        let wanted = expected.error.unwrap_or(*error);
        require!(
            wanted == *error,
            Symptom::Unexpected(Expectation::BlockError),
            ("{site} is{} in error", not(wanted)),
            ("it is{}", not(*error))
        );
    }
    let name = expected.job.unwrap_or_default();
    if let Some(wanted) = expected.cnodes {
        let size = job.and_then(|job| machine.seats.get(&job.id)).map_or(0, |seat| seat.size());
        require!(
            size == wanted,
            Symptom::Unexpected(Expectation::ComputeNodes),
            "{name} has {wanted} compute nodes",
            "it has {size}"
        );
    }
    if let Some(wanted) = expected.configuring {
        let is = job.is_some_and(|job| job.view.is_configuring());
        require!(
            is == wanted,
            Symptom::Unexpected(Expectation::Configuring),
            ("{name} is{} configuring", not(wanted)),
            ("it is{}", not(is))
        );
    }
    Ok(())
}
