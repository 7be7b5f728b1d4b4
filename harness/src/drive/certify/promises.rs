//! The loosest promises that a profile takes. Each of them excuses the target from something.

use schedcheck_models::{Backfill, Bytes, Cluster, Planned, Promises, Seconds};

pub const COARSEST_RESOLUTION: Seconds = Seconds(60);
pub const SHORTEST_WINDOW: Seconds = Seconds(86_400);
const COARSEST_MEMORY: Bytes = Bytes(1 << 20);
const LONGEST_LAG: Seconds = Seconds(600);
const LEAST_DEPTH: u32 = 100;

/// What is too loose. A cluster that itself asks for a coarser plan or a shorter one gets that.
pub(super) fn too_loose(cluster: &Cluster, promises: &Promises) -> Vec<String> {
    let resolution = cluster.resolution.unwrap_or_default().max(COARSEST_RESOLUTION);
    let window = cluster.window.unwrap_or(SHORTEST_WINDOW).min(SHORTEST_WINDOW);
    let plans = cluster.backfill != Backfill::None;
    let depth = promises.depth.into_iter().chain(promises.rival_depth).min().unwrap_or(LEAST_DEPTH);
    let times = [
        ("resolution", promises.resolution, resolution),
        ("limit_unit", promises.limit_unit, COARSEST_RESOLUTION),
        ("crash_loses", promises.crash_loses, LONGEST_LAG),
        ("buffer_lag", promises.buffer_lag, LONGEST_LAG),
    ];
    let times = times.map(|(name, promised, most)| {
        (promised > most).then(|| format!("its promised `{name}` is above {most}"))
    });
    let others = [
        (promises.memory_unit > COARSEST_MEMORY)
            .then(|| format!("its promised `memory_unit` is above {COARSEST_MEMORY}")),
        (plans && promises.planned == Planned::None).then(|| "it promises no start under backfill".into()),
        (plans && promises.window < window).then(|| format!("its promised `window` is below {window}")),
        (depth < LEAST_DEPTH).then(|| format!("its promised depth is below {LEAST_DEPTH} jobs")),
    ];
    times.into_iter().chain(others).flatten().collect()
}
