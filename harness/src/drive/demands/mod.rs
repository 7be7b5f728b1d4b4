//! What a run must have checked before it may pass. `docs/requirements.md` is made from this.
//!
//! Each demand is a share of the occasions that the run itself gave, so it holds for a run of any length,
//! and the counts of shards add up. Its first occasions are free, as a few cases may miss anything by chance.

mod shares;

use schedcheck_models::{TargetError, Verb};
use schedcheck_reports::{DemandResult, Finding, Status};

pub(super) use shares::{Origin, Play, is_optional};
use shares::{
    Share, accepted, applied, ended, ended_with, is_planned, of_trace, promised, started, taken, twinned,
};

/// No state of a cluster is a reason to refuse these.
pub(super) const ALWAYS_POSSIBLE: &[Verb] = &[Verb::Reconfigure, Verb::Restart, Verb::Crash, Verb::Failover];
/// A scheduler seldom has a reason to refuse these, where they fit.
#[rustfmt::skip]
const PLAIN: &[Verb] = &[
    Verb::Cancel, Verb::EndEpilog, Verb::Hold, Verb::Release, Verb::Requeue, Verb::Suspend, Verb::Down,
    Verb::Drain, Verb::ResumeNode, Verb::Reconfigure, Verb::Restart, Verb::Crash, Verb::Upgrade, Verb::Failover,
    Verb::StopDatabase, Verb::StartDatabase,
];
/// These are often refused with reason.
#[rustfmt::skip]
const DELICATE: &[Verb] = &[
    Verb::Resume, Verb::Update, Verb::Event, Verb::UpdateNode, Verb::UpdatePartition, Verb::RemovePartition, Verb::AddNodes,
    Verb::RemoveNodes, Verb::Reserve, Verb::UpdateReservation, Verb::DeleteReservation, Verb::SetLimits,
    Verb::BlockError, Verb::ResumeBlock, Verb::EndHealthCheck, Verb::EndStage, Verb::CreateBuffer,
    Verb::DestroyBuffer, Verb::SetGranularity,
];
/// The features that a cluster can have. To declare one and decline its clusters leaves it unchecked.
#[rustfmt::skip]
const OF_CLUSTERS: &[&str] = &[
    "consumable", "gres", "licenses", "specialized-cores", "backfill", "partitions", "accounts", "multifactor",
    "preemption", "burst-buffer", "health-check", "accounting", "bluegene", "cores", "gpu-binding", "constraints",
    "weights", "switches", "partition-memory", "partition-access", "grace-time", "tres-limits", "account-tree", "billing",
    "by-cpu",
];

/// Each name or verb is counted by itself.
enum About {
    Named(&'static [&'static str], fn(&Play, &str) -> Share),
    Verbs(&'static [Verb]),
}

struct Demand {
    about: About,
    percent: u64,
    free: u64,
    /// Goes on with "N of M" and `occasions`. `NAME` stands for the name.
    says: &'static str,
    occasions: &'static str,
}

const fn of_verbs(verbs: &'static [Verb], percent: u64, free: u64) -> Demand {
    let (says, occasions) = ("the target took `NAME` in", "cases that tried it");
    Demand { about: About::Verbs(verbs), percent, free, says, occasions }
}

const fn of_invariants(
    names: &'static [&'static str],
    share: fn(&Play, &str) -> Share,
    percent: u64,
    free: u64,
) -> Demand {
    Demand {
        about: About::Named(names, share),
        percent,
        free,
        says: "NAME applied in",
        occasions: "cases that were made for it",
    }
}

const DEMANDS: &[Demand] = &[
    Demand {
        about: About::Named(&["clusters"], started),
        percent: 50,
        free: 2,
        says: "the target ran",
        occasions: "clusters",
    },
    Demand {
        about: About::Named(&["cases"], ended),
        percent: 50,
        free: 0,
        says: "the target played",
        occasions: "cases to their ends",
    },
    Demand {
        about: About::Named(OF_CLUSTERS, ended_with),
        percent: 20,
        free: 5,
        says: "with `NAME`, which it declares, the target played",
        occasions: "cases to their ends",
    },
    Demand {
        about: About::Named(&["promises"], promised),
        percent: 90,
        free: 0,
        says: "the target promised enough to be checked in",
        occasions: "cases",
    },
    Demand {
        about: About::Named(&["rebuilds"], |play, _| accepted(play, ALWAYS_POSSIBLE)),
        percent: 90,
        free: 0,
        says: "the target accepted",
        occasions: "reconfigures, restarts and crashes",
    },
    Demand {
        about: About::Named(&["commands"], |play, _| accepted(play, PLAIN)),
        percent: 50,
        free: 3,
        says: "the target accepted",
        occasions: "plain commands",
    },
    Demand {
        about: About::Named(&["twins"], twinned),
        percent: 25,
        free: 10,
        says: "the twins were compared in",
        occasions: "generated cases that have one",
    },
    Demand {
        about: About::Named(&["arrivals"], |play, _| of_trace(play, Verb::Submit)),
        percent: 100,
        free: 0,
        says: "the target took",
        occasions: "jobs of the trace",
    },
    Demand {
        about: About::Named(&["ends"], |play, _| of_trace(play, Verb::Finish)),
        percent: 90,
        free: 0,
        says: "the target took",
        occasions: "ends of the trace's jobs",
    },
    of_verbs(&[Verb::Finish], 50, 1),
    of_verbs(&[Verb::Submit], 40, 5),
    of_verbs(PLAIN, 50, 5),
    of_verbs(DELICATE, 25, 10),
    of_verbs(&[Verb::FreeBlock, Verb::FailBoot], 10, 25),
    of_invariants(
        &["alloc.as-requested", "job.time-limit", "counter.matches-jobs", "counter.no-underflow"],
        |play, id| applied(play, id, true),
        40,
        5,
    ),
    of_invariants(&["plan.progress"], |play, id| applied(play, id, true), 10, 30),
    of_invariants(&["plan.no-slip"], |play, id| applied(play, id, is_planned(play)), 15, 20),
    of_invariants(&["plan.kept"], |play, id| applied(play, id, is_planned(play)), 5, 60),
    of_invariants(
        &["accounting.jobs", "accounting.rollup"],
        |play, id| applied(play, id, play.cluster.accounting),
        40,
        5,
    ),
    of_invariants(
        &["buffer.stage-order"],
        |play, id| applied(play, id, !play.cluster.pools.is_empty()),
        40,
        5,
    ),
    of_invariants(&["job.health-check"], |play, id| applied(play, id, play.cluster.health_check), 40, 5),
    of_invariants(
        &["block.as-requested"],
        |play, id| applied(play, id, play.cluster.bluegene.is_some()),
        40,
        5,
    ),
];

fn rows() -> impl Iterator<Item = (&'static Demand, &'static str)> {
    DEMANDS.iter().flat_map(|demand| {
        let (names, verbs) = match demand.about {
            About::Named(names, _) => (names, &[][..]),
            About::Verbs(verbs) => (&[][..], verbs),
        };
        names.iter().copied().chain(verbs.iter().map(|verb| verb.word())).map(move |name| (demand, name))
    })
}

/// In the order of `rows`.
fn shares(play: &Play) -> Vec<Share> {
    let mut shares = Vec::new();
    for demand in DEMANDS {
        match demand.about {
            About::Named(names, share) => shares.extend(names.iter().map(|name| share(play, name))),
            About::Verbs(verbs) => shares.extend(verbs.iter().map(|&verb| taken(play, verb))),
        }
    }
    shares
}

/// Each demand's name, its share in percent, its free occasions, and what it counts.
pub fn demands() -> impl Iterator<Item = (&'static str, u64, u64, String)> {
    rows().map(|(Demand { percent, free, says, occasions, .. }, name)| {
        (name, *percent, *free, format!("{} so many {occasions}", says.replace("NAME", name)))
    })
}

/// The counts of each demand, in the order of the table.
pub(super) struct Demands(Vec<DemandResult>);

impl Default for Demands {
    fn default() -> Self {
        Demands(
            rows().map(|(_, name)| DemandResult { name: name.into(), due: 0, met: 0, why: None }).collect(),
        )
    }
}

fn add(sum: &mut DemandResult, Share(due, met, why): Share) {
    (sum.due, sum.met) = (sum.due.saturating_add(due), sum.met.saturating_add(met));
    sum.why = sum.why.take().or(why);
}

impl Demands {
    pub fn weigh(&mut self, play: &Play) {
        let is_left_out = match &play.outcome.error {
            Some(TargetError::Unsupported(_)) => {
                play.origin != Origin::Site && play.outcome.promises.is_none() && is_optional(play.cluster)
            }
            // That is a problem of its own.
            Some(_) => true,
            None => false,
        };
        if !is_left_out {
            self.0.iter_mut().zip(shares(play)).for_each(|(sum, share)| add(sum, share));
        }
    }

    /// Adds the counts of a report.
    pub fn merge(&mut self, results: &[DemandResult]) {
        for DemandResult { name, due, met, why } in results {
            if let Some(sum) = self.0.iter_mut().find(|sum| sum.name == *name) {
                add(sum, Share(*due, *met, why.clone()));
            }
        }
    }

    pub fn into_results(self) -> Vec<DemandResult> {
        self.0.into_iter().filter(|result| result.due > 0).collect()
    }
}

/// A sentence for each demand that is not met. A run with a new finding needs none: it fails, and the
/// finding may be their cause.
pub(super) fn shortfalls(results: &[DemandResult], findings: &[Finding]) -> Vec<String> {
    let shortfall = |DemandResult { name, due, met, why }: &DemandResult| {
        let (Demand { percent, free, says, occasions, .. }, _) = rows().find(|(_, own)| own == name)?;
        let least = due.saturating_sub(*free).saturating_mul(*percent).div_ceil(100);
        let why = why.as_ref().map(|why| format!("; for one, {why}")).unwrap_or_default();
        let says = says.replace("NAME", name);
        (*met < least)
            .then(|| format!("{says} only {met} of {due} {occasions}, and a pass needs {least}{why}"))
    };
    let has_failed = findings.iter().any(|finding| finding.status() == Status::Failed);
    results.iter().filter(|_| !has_failed).filter_map(shortfall).collect()
}

#[cfg(test)]
mod tests {
    use schedcheck_judge::INVARIANTS;
    use schedcheck_models::{Feature, Verb};

    #[test]
    fn each_verb_has_one_demand_and_each_invariant_that_is_named_exists() {
        for verb in Verb::ALL {
            assert_eq!(super::rows().filter(|(_, name)| *name == verb.word()).count(), 1, "{verb}");
        }
        for word in super::OF_CLUSTERS {
            assert!(Feature::ALL.iter().any(|feature| feature.word() == *word), "{word}");
            assert_eq!(super::rows().filter(|(_, name)| name == word).count(), 1, "{word}");
        }
        for (_, id) in super::rows().filter(|(_, name)| name.contains('.')) {
            assert!(INVARIANTS.iter().any(|invariant| invariant.id == id), "{id}");
        }
    }
}
