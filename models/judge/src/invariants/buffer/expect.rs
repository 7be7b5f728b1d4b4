//! The `buffer` and `pool` of a scenario's `expect`.

use crate::World;
use crate::invariants::verdicts::Verdict;
use schedcheck_models::{BufferId, Expect, ExpectBuffer, ExpectPool, PoolView};

pub(in crate::invariants) fn check(world: &World, expect: &Expect) -> Verdict {
    expect.buffer.iter().try_for_each(|wanted| buffer(world, wanted))?;
    expect.pool.iter().try_for_each(|wanted| pool(world, wanted))
}

fn buffer(world: &World, wanted: &ExpectBuffer) -> Verdict {
    let buffer = wanted.job.map_or(BufferId::Persistent(wanted.name.unwrap_or_default()), BufferId::Job);
    let Some(shown) = world.buffers.shown.get(&buffer) else {
        require!(wanted.gone, "buffer", "{buffer} is there", "it is gone");
        return Ok(());
    };
    require!(!wanted.gone, "buffer", "{buffer} is gone", "it is there");
    if let Some(size) = wanted.size {
        require!(shown.size == size, "buffer size", "{buffer} has {size}", ("it has {}", shown.size));
    }
    if let Some(stage) = wanted.stage {
        let open = world.open_stage(buffer.name()).map_or("no stage", |(stage, _)| stage.word());
        require!(open == stage.word(), "buffer stage", "{buffer} is in {stage}", "it is in {open}");
    }
    Ok(())
}

fn pool(world: &World, wanted: &ExpectPool) -> Verdict {
    let name = wanted.name;
    let Some(PoolView { space, used, .. }) = world.buffers.shown_pools.get(&name) else {
        fail!("pool", "pool {name} is there", "it is not");
    };
    for (what, wanted, shown) in [
        ("granularity", wanted.granularity, space.granularity),
        ("total space", wanted.total, space.total),
        ("used space", wanted.used, *used),
        ("free space", wanted.free, space.free),
    ] {
        if let Some(wanted) = wanted {
            require!(wanted == shown, what, "pool {name} has {what} {wanted}", "it has {shown}");
        }
    }
    Ok(())
}
