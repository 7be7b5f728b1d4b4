//! The report of a trace that was played.

use std::time::Instant;

use schedcheck_models::{Seconds, SiteReport};
use schedcheck_reports::{Report, Waits, Workload};

use super::measures::measure;
use super::play::TraceOutcome;
use super::terms::{Machine, Replay};
use crate::drive::setup::Setup;

/// Returns the starts too.
pub(super) fn report(
    setup: &Setup,
    replay: &Replay,
    TraceOutcome { target, totals, findings, starts, refused }: TraceOutcome,
    waits: Option<Waits>,
    began: Instant,
) -> (Report, Vec<Option<Seconds>>) {
    let (processors, backfill, site) = match replay.machine {
        Machine::Plain { nodes, cpus_per_node, backfill } => {
            (nodes.saturating_mul(cpus_per_node), backfill, None)
        }
        Machine::Site(imported, fitted) => {
            let notes = [&imported.report.notes[..], &fitted.notes].concat();
            let processors = imported.key.cpus.kept.try_into().unwrap_or(u32::MAX);
            (
                processors,
                imported.site.cluster.backfill,
                Some(SiteReport { notes, ..imported.report.clone() }),
            )
        }
    };
    let workload = Workload {
        trace: replay.source.into(),
        processors,
        backfill,
        jobs: replay.jobs().len() as u64,
        started: starts.iter().flatten().count() as u64,
        refused,
        oddities: replay.trace.oddities.clone(),
        measures: measure(replay.jobs(), &starts, processors),
        waits,
    };
    (
        Report { workload: Some(workload), site, ..totals.report(target, findings, setup.fail_on, began) },
        starts,
    )
}
