//! How loose a target's promises may be. Each of them excuses it from something.

use schedcheck_models::{Backfill, Bytes, Cluster, Leeway, Planned, PriorityWeights, Promises, Seconds};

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
            (cluster.slurm.is_empty() && bends_a_rule(promises)).then(|| {
                "it declares `leeway`, `other_weights` or `full_age` on a cluster that sets no parameter"
                    .into()
            }),
            (depth < least_depth).then(|| format!("its promised depth is below {least_depth} jobs")),
        ];
        times.into_iter().chain(others).flatten().collect()
    }
}

fn bends_a_rule(promises: &Promises) -> bool {
    // Any scheduler keeps only so many jobs, and so many tasks of one.
    let array_size = promises.leeway.array_size.filter(|&size| size >= 1000);
    let most_jobs = promises.leeway.most_jobs.filter(|&most| most >= 1000);
    promises.leeway != Leeway { array_size, most_jobs, ..Leeway::default() }
        || promises.other_weights > 0
        || promises.full_age.is_some_and(|age| age != PriorityWeights::FULL_AGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_parameter_of_the_scheduler_may_bend_a_rule() {
        let unit = Seconds(1);
        let loosest = Loosest {
            resolution: unit,
            limit_unit: unit,
            memory_unit: Bytes(1),
            lag: unit,
            needs_plan: false,
            window: unit,
            depth: 0,
        };
        let tuned = Cluster { slurm: [("OverTimeLimit".into(), "5".into())].into(), ..Cluster::default() };
        let causes = |change: fn(&mut Promises)| {
            let mut promises = Promises::default();
            change(&mut promises);
            [&Cluster::default(), &tuned].map(|cluster| loosest.exceeded(cluster, &promises).len())
        };
        assert_eq!(causes(|own| own.leeway.overtime = Seconds(1)), [1, 0]);
        assert_eq!(causes(|own| own.leeway.most_jobs = Some(999)), [1, 0]);
        assert_eq!(causes(|own| own.leeway.most_jobs = Some(1000)), [0, 0]);
        assert_eq!(causes(|own| own.leeway.array_size = Some(999)), [1, 0]);
        assert_eq!(causes(|own| own.leeway.array_size = Some(1001)), [0, 0]);
        assert_eq!(causes(|own| own.other_weights = 1), [1, 0]);
        assert_eq!(causes(|own| own.full_age = Some(Seconds::days(9))), [1, 0]);
        assert_eq!(causes(|own| own.full_age = Some(PriorityWeights::FULL_AGE)), [0, 0]);
    }
}
