//! The `buffer` and `pool` of a scenario's `expect`.

use crate::World;
use crate::catalog::{Expectation, Symptom};
use crate::invariants::verdicts::Verdict;
use schedcheck_models::{BufferId, Expect, ExpectBuffer, ExpectPool, PoolView};

pub(in crate::invariants) fn check(world: &World, expect: &Expect) -> Verdict {
    expect.buffer.iter().try_for_each(|wanted| buffer(world, wanted))?;
    expect.pool.iter().try_for_each(|wanted| pool(world, wanted))
}

fn buffer(world: &World, wanted: &ExpectBuffer) -> Verdict {
    let buffer = wanted.job.map_or(BufferId::Persistent(wanted.name.unwrap_or_default()), BufferId::Job);
    let Some(shown) = world.buffers.shown.get(&buffer) else {
        require!(wanted.gone, Symptom::Unexpected(Expectation::Buffer), "{buffer} is there", "it is gone");
        return Ok(());
    };
    require!(!wanted.gone, Symptom::Unexpected(Expectation::Buffer), "{buffer} is gone", "it is there");
    if let Some(size) = wanted.size {
        require!(
            shown.size == size,
            Symptom::Unexpected(Expectation::BufferSize),
            "{buffer} has {size}",
            ("it has {}", shown.size)
        );
    }
    if let Some(stage) = wanted.stage {
        let open = world.open_stage(buffer.name()).map_or("no stage", |(stage, _)| stage.word());
        require!(
            open == stage.word(),
            Symptom::Unexpected(Expectation::BufferStage),
            "{buffer} is in {stage}",
            "it is in {open}"
        );
    }
    Ok(())
}

fn pool(world: &World, wanted: &ExpectPool) -> Verdict {
    let name = wanted.name;
    let Some(PoolView { space, used, .. }) = world.buffers.shown_pools.get(&name) else {
        fail!(Symptom::Unexpected(Expectation::Pool), "pool {name} is there", "it is not");
    };
    for (what, wanted, shown) in [
        (Expectation::Granularity, wanted.granularity, space.granularity),
        (Expectation::TotalSpace, wanted.total, space.total),
        (Expectation::UsedSpace, wanted.used, *used),
        (Expectation::FreeSpace, wanted.free, space.free),
    ] {
        if let Some(wanted) = wanted {
            require!(
                wanted == shown,
                Symptom::Unexpected(what),
                "pool {name} has {what} {wanted}",
                "it has {shown}"
            );
        }
    }
    Ok(())
}
