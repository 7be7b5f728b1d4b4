//! Plays steps that are made as they are needed and are not kept, so that a case may be of any length.

use schedcheck_judge::Judge;
use schedcheck_models::{Cluster, Step, Target};

use super::{Line, Outcome, Rules, Stop, drive};

pub trait Source {
    fn next_step(&mut self) -> Option<Step>;

    /// Called after each moment, of which a step may have many.
    fn watch(&mut self, judge: &Judge);

    /// Otherwise the judge [only follows the jobs](Judge::follow_jobs), and no step may name a node.
    fn is_checked(&self) -> bool;
}

pub fn stream<'a>(
    target: &mut dyn Target,
    rules: impl Into<Rules<'a>>,
    cluster: &Cluster,
    source: &mut dyn Source,
    stop: Stop,
) -> Outcome {
    drive(Line::direct(target), rules.into(), cluster, stop, Some(source), |run| {
        let step = run.source.as_mut()?.next_step()?;
        Some(run.step(&step))
    })
}
