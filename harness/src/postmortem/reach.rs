//! How far the files reach. An invariant that they could not have shown to be broken has not passed.

use schedcheck_models::{Action, Backfill, Hostlist, Planned, Resources, Seconds};

use super::deeds::Deed;
use super::night::Night;
use super::records::{Job, Records};
use crate::trace::sacct::record::{Record, unnamed_nodes};

/// Something that the files are too few to judge.
pub(crate) struct Lack {
    pub what: String,
    /// The option whose file would settle it, if any would.
    pub option: &'static str,
    /// The invariants of which nothing is then left to judge.
    pub voids: &'static [&'static str],
}

const ORDER: [&str; 2] = ["plan.kept", "plan.order"];

fn has_limit(job: &Job) -> bool {
    let shown = job.sightings.iter().filter_map(|seen| seen.limit);
    job.rows.iter().map(|row| row.limit).chain(shown).any(|limit| limit != Seconds::UNLIMITED)
}

impl Night {
    /// How many jobs, events, snapshots and logged lines were read.
    pub(crate) fn extent(&self) -> [u64; 4] {
        let Records { jobs, snapshots, events, lines, .. } = &self.records;
        let jobs = jobs.iter().filter(|job| !job.attempts.is_empty()).count();
        [jobs as u64, events.iter().flatten().count() as u64, snapshots.len() as u64, *lines]
    }

    pub(crate) fn lacks(&self) -> Vec<Lack> {
        let (Records { jobs, snapshots, events, has_rows, log_parts, .. }, ground) =
            (&self.records, &self.ground);
        let runs = || jobs.iter().flat_map(|job| &job.attempts).filter(|own| own.start.is_some());
        let (has_runs, unnamed) = (runs().next().is_some(), unnamed_nodes());
        let is_named = |nodes: &Hostlist| !nodes.is_empty() && *nodes != unnamed;
        let has_nodes = runs().any(|own| is_named(&own.nodes));
        let knows_a_node = runs().any(|own| own.nodes.iter().any(|node| ground.sizes.contains_key(node)));
        let has_priorities = self.has_priorities || self.is_first_come();
        let has_sizes = jobs.iter().any(|job| {
            job.rows.iter().any(|row| row.size.cpus > 0)
                || job.sightings.iter().any(|seen| seen.size.cpus > 0)
        });
        let is_open =
            jobs.iter().flat_map(|job| &job.rows).any(|row| row.run().is_some() && row.end.is_none());
        let is_too_large = |row: &Record| {
            let sizes = || row.nodes.iter().map(|node| ground.sizes.get(node));
            let has = |of: fn(&Resources) -> u64| sizes().map(|size| size.map(of)).sum::<Option<u64>>();
            let exceeds = |given: u64, of| has(of).is_some_and(|has| given > has);
            row.run().is_some()
                && (exceeds(row.size.cpus.into(), |size| size.cpus)
                    || ground.site.counts_memory && exceeds(row.size.mebibytes, |size| size.memory.0 >> 20))
        };
        let too_large =
            jobs.iter().flat_map(|job| &job.rows).find(|row| ground.has_site && is_too_large(row)).map(
                |row| Lack {
                    what: format!("what {} held, as its record has more than all of {}", row.job, row.nodes),
                    option: "--site as it was then",
                    voids: &["alloc.capacity"],
                },
            );
        let promises = &ground.promises;
        let is_unplanned = ground.cluster.backfill != Backfill::None
            && (promises.planned == Planned::None || promises.depth == Some(0));
        #[rustfmt::skip]
        let all: [(bool, _, _, &[&str]); _] = [
            (!has_rows, "runaway jobs, runs without a record and sizes that wrapped", "--jobs", &[]),
            (has_runs && !has_priorities, "jobs that lower ones passed", "--jobs with a Priority column", &ORDER),
            (has_runs && !has_nodes, "what any node held", "--jobs with a NodeList column", &["plan.kept", "alloc.capacity", "accounting.possible"]),
            (has_runs && !has_sizes, "how much any job held", "--jobs with an NCPUS column", &["alloc.capacity", "accounting.possible"]),
            (has_runs && !jobs.iter().any(has_limit), "jobs past their limit", "--jobs with a Timelimit column", &["job.time-limit", "plan.kept"]),
            (*has_rows && !self.lists_all_users, "runs without a record, as sacct's output lacks many", "--jobs with all users", &[]),
            (is_open && snapshots.is_empty() && log_parts.is_empty(), "runaway jobs that are within their limit", "--queue", &[]),
            (has_runs && is_unplanned, "jobs that lower ones passed, and expected starts: under a setting such as OverTimeLimit, ResvOverRun or bf_min_prio_reserve, Slurm promises no start", "", &["plan.kept", "plan.no-slip"]),
            (snapshots.len() > 1 && self.deeds.iter().any(|deed| self.is_opaque(deed)), "expected starts across each change of a job, a partition or a reservation", "", &[]),
            (events.is_none(), "events left open", "--events", &[]),
            (events.is_some() && !has_nodes && log_parts.is_empty(), "events left open, as nothing shows a node's return", "--jobs or --log", &["accounting.events", "accounting.possible"]),
            (snapshots.len() < 2, "expected starts", "--queue", &["plan.no-slip"]),
            (snapshots.len() > 1 && !self.cover.has_whole_snapshots(), "jobs that the controller has lost, as the snapshots lack some that ran", "--queue with all jobs", &[]),
            (log_parts.is_empty(), "underflows and fatal errors", "--log with slurmctld's at the level info", &["target.alive", "counter.no-underflow"]),
            (!ground.has_site, "whether nodes held more than they have, and hours more than is possible", "--site", &["alloc.capacity"]),
            (ground.has_site && ground.has_other_nodes, "nodes that slurm.conf lacks, and the sum of an hour", "--site as it was then", if knows_a_node { &[] } else { &["alloc.capacity"] }),
            (self.version.is_none(), "which faults this release has", "--release", &[]),
        ];
        let all = all.into_iter().filter(|own| own.0);
        let all = all.map(|(_, what, option, voids)| Lack { what: what.into(), option, voids });
        all.chain(too_large).chain(self.silent_death()).collect()
    }

    /// A signal, the kernel and a power cut all leave no line.
    fn silent_death(&self) -> Option<Lack> {
        let mut said_why = false;
        let (time, _) = self.deeds.iter().find(|(time, deed)| {
            said_why |= matches!(deed, Deed::Fatal { .. });
            matches!(deed, Deed::Act(Action::Crash))
                && !std::mem::take(&mut said_why)
                && self.records.log_parts.iter().all(|part| part.start != *time)
        })?;
        let what = format!(
            "why the controller started at {} without having stopped: it was killed, or crashed",
            time.date()
        );
        Some(Lack { what, option: "", voids: &["target.alive"] })
    }
}
