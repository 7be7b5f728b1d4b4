//! How loose a target's promises may be. Each of them excuses it from something.

use schedcheck_models::{Backfill, Bytes, Cluster, Planned, Promises, Seconds};

#[derive(Clone, Copy)]
pub(super) struct Loosest {
    pub resolution: Seconds,
    pub limit_unit: Seconds,
    pub memory_unit: Bytes,
    /// Of `crash_loses` and `buffer_lag`.
    pub lag: Seconds,
    /// Whether backfill must promise a start.
    pub needs_plan: bool,
    pub window: Seconds,
    pub depth: u32,
}

impl Loosest {
    /// What is too loose. A cluster that itself asks for a coarser plan or a shorter one gets that.
    pub fn exceeded(&self, cluster: &Cluster, promises: &Promises) -> Vec<String> {
        let Loosest { memory_unit, depth: least_depth, .. } = *self;
        let resolution = cluster.resolution.unwrap_or_default().max(self.resolution);
        let window = cluster.window.unwrap_or(self.window).min(self.window);
        let plans = self.needs_plan && cluster.backfill != Backfill::None;
        let depth = promises.depth.into_iter().chain(promises.rival_depth).min().unwrap_or(least_depth);
        let times = [
            ("resolution", promises.resolution, resolution),
            ("limit_unit", promises.limit_unit, self.limit_unit),
            ("crash_loses", promises.crash_loses, self.lag),
            ("buffer_lag", promises.buffer_lag, self.lag),
        ];
        let times = times.map(|(name, promised, most)| {
            (promised > most).then(|| format!("its promised `{name}` is above {most}"))
        });
        let others = [
            (promises.memory_unit > memory_unit)
                .then(|| format!("its promised `memory_unit` is above {memory_unit}")),
            (plans && promises.planned == Planned::None)
                .then(|| "it promises no start under backfill".into()),
            (plans && promises.window < window).then(|| format!("its promised `window` is below {window}")),
            (depth < least_depth).then(|| format!("its promised depth is below {least_depth} jobs")),
        ];
        times.into_iter().chain(others).flatten().collect()
    }
}
