//! Plays jobs on both releases under the site's policy as it is written, and compares what becomes of each.
//!
//! The judge does not know that policy. What counts is that the releases agree, and that no daemon dies.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schedcheck_models::{
    Action, Filtered, JobState, JobView, Name, PartitionState, Qos, Reply, Request, Scenario, Share, Step,
    Target, TargetError,
};
use schedcheck_reports::{Answer, Decision, History, JobChange, counted, quoted};
use schedcheck_slurm::site::AsWritten;

use super::cast::Cast;
use super::{Upgrade, as_file, on_both, probes};
use crate::drive::diff::first_difference;
use crate::protocol::Remote;
use crate::runner::{self, Outcome};
use crate::scenario::step_line;

const ANSWER: &str = "answer";
const ACCEPTED: &str = "accepted";
const BY_SCRIPT: &str = "refused by the script";
const WAITS: &str = "waits on an empty cluster";
/// A change of these means that the site's policy no longer holds.
const OF_POLICY: [&str; 5] = ["partition", "QOS", "account", "time limit", "hold"];

/// Of the old release and of the new.
type Failures = [Option<(String, bool)>; 2];

/// By aspect: what is compared, and what is shown.
type Fate = BTreeMap<&'static str, (String, String)>;

/// How many of a job's nodes fit each description.
fn tally(view: &JobView, describe: impl Fn(&Share, &Name) -> String) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for share in &view.shares {
        share.nodes.iter().for_each(|node| *counts.entry(describe(share, node)).or_default() += 1);
    }
    Vec::from_iter(counts.into_iter().map(|(each, count)| format!("{} {each}", counted(count, "node"))))
        .join("; ")
}

/// Nodes of one kind stand for each other.
fn allocation(view: &JobView, history: &History) -> [(&'static str, String); 2] {
    let size = |Share { each, .. }: &Share, _: &Name| {
        let gres: String = each.gres.iter().map(|(kind, count)| format!(", {count} {kind}")).collect();
        format!("with {}, {}{gres}", counted(each.cpus, "CPU"), each.memory)
    };
    let kind = |_: &Share, node: &Name| {
        let group = history.cluster.nodes.iter().find(|group| group.names.contains(node));
        format!("like {}", group.map_or(node, |group| &group.names[0]))
    };
    [("resources", tally(view, size)), ("kind of node", tally(view, kind))]
}

fn fate(history: &History, place: usize, request: &Request, reply: &Reply) -> Fate {
    let seen = &history.exchanges[place].observation;
    if let Reply::Refused(words) = reply {
        let is_scripts = seen.filtered.iter().any(|own| own.job == Some(request.job) && own.refused);
        let shown = format!("{}: {words}", if is_scripts { BY_SCRIPT } else { "refused" });
        return Fate::from([(ANSWER, ("refused".into(), shown))]);
    }
    let mut facts = vec![(ANSWER, ACCEPTED.to_owned())];
    if let Some(view) = seen.jobs.iter().find(|view| request.makes(view.job)) {
        let (terms, word) =
            (&view.terms, |name: Option<Name>| name.map_or("none".into(), |name| name.to_string()));
        let partitions =
            Vec::from_iter(BTreeSet::from_iter(terms.partitions.iter().map(Name::to_string))).join(",");
        let is_alone = seen.jobs.iter().all(|other| request.makes(other.job) || other.state.has_ended());
        // A job of several partitions shows only the one in which it runs.
        facts.extend((is_alone || request.partition.len() < 2).then_some(("partition", partitions)));
        facts.extend([("QOS", word(terms.qos)), ("account", word(terms.account))]);
        facts.extend([
            ("time limit", terms.limit.to_string()),
            ("hold", if view.held { "held" } else { "not held" }.into()),
        ]);
        let is_running = view.state == JobState::Running;
        facts.extend(is_alone.then(|| ("start", if is_running { "starts at once" } else { WAITS }.into())));
        facts.extend(allocation(view, history).into_iter().filter(|_| is_alone && is_running));
    }
    let mut fate: Fate = facts.into_iter().map(|(aspect, text)| (aspect, (text.clone(), text))).collect();
    if fate.get("start").is_some_and(|(start, _)| start == WAITS) {
        fate.insert(ANSWER, (ACCEPTED.into(), format!("{ACCEPTED}, and {WAITS}")));
    }
    fate
}

fn fates(history: &History) -> BTreeMap<Name, (&Action, Fate)> {
    let mut fates = BTreeMap::new();
    for (place, exchange) in history.exchanges.iter().enumerate() {
        for (action, reply) in exchange.actions.iter().zip(&exchange.replies) {
            if let Action::Submit(request) = action {
                fates.insert(request.job, (action, fate(history, place, request, reply)));
            }
        }
    }
    fates
}

/// The waiting jobs by priority, when the last has been submitted.
fn queue(history: &History) -> Vec<Name> {
    let submits = |actions: &[Action]| actions.iter().any(|action| matches!(action, Action::Submit(_)));
    let last = history.exchanges.iter().rfind(|exchange| submits(&exchange.actions));
    let mut waiting = Vec::from_iter(last.iter().flat_map(|last| &last.observation.jobs));
    waiting.retain(|view| view.state == JobState::Pending);
    waiting.sort_by_key(|view| (std::cmp::Reverse(view.priority), view.job));
    waiting.iter().map(|view| view.job).collect()
}

fn changes([old, new]: [&Arc<History>; 2], name: &str) -> Vec<JobChange> {
    let change = |aspect: &str, job, against, target| JobChange {
        aspect: aspect.into(),
        job,
        against,
        target,
        occurrences: 1,
    };
    let (mut changes, news) = (Vec::new(), fates(new));
    for (job, (action, before)) in fates(old) {
        for (aspect, (value, shown)) in before {
            let after =
                news.get(&job).and_then(|(_, after)| after.get(aspect)).filter(|after| after.0 != value);
            let line = || step_line(&Step::Do(action.clone()));
            changes.extend(after.map(|(_, after)| change(aspect, line(), shown, after.clone())));
        }
    }
    // One job that fares otherwise changes the schedule of all that follow.
    if let Some(parting) = changes.is_empty().then(|| first_difference(new, old)).flatten() {
        let [against, target] = [parting.against_lines, parting.target_lines].map(|lines| lines.join("; "));
        changes.push(change("schedule", format!("{name}: {}", parting.kind), against, target));
    } else if let [before, after] = [old, new].map(|history| queue(history))
        && changes.is_empty()
        && before != after
    {
        let [against, target] =
            [before, after].map(|jobs| Vec::from_iter(jobs.iter().map(Name::to_string)).join(" "));
        changes.push(change("order", format!("{name}: the waiting jobs, by priority"), against, target));
    }
    changes
}

/// Why a play did not come to its end, and whether that is the release's or the script's doing.
fn failure(outcome: &Outcome) -> Option<(String, bool)> {
    let error =
        outcome.error.as_ref().or(outcome.history.as_ref()?.failure.as_ref().map(|call| &call.error))?;
    let is_own =
        matches!(error, TargetError::Died { .. }) || error.to_string().starts_with(Filtered::FAILURE);
    Some((error.to_string(), is_own))
}

fn play(upgrade: &Upgrade, side: usize, works: &AsWritten, scenario: &Scenario) -> Outcome {
    let played = as_file(works).map_err(TargetError::Adapter).and_then(|file| {
        let (adapter, path) = (upgrade.adapters[side].clone(), file.path().to_owned());
        let remote = Remote::new(move || adapter(&["--own-settings".as_ref(), path.as_ref()]));
        let mut target = remote.with_patience(upgrade.patience.unwrap_or(Remote::DEFAULT_PATIENCE));
        let declared = target.describe()?;
        Ok(runner::record(&mut target, &declared, scenario, &mut |_| false))
    });
    played.unwrap_or_else(|error| Outcome { error: Some(error), ..Outcome::default() })
}

struct Confirmed {
    changes: Vec<JobChange>,
    played: [Outcome; 2],
    /// Of plays that failed only once.
    failures: Vec<String>,
}

/// Real daemons are not quite deterministic, so only what comes twice counts. An error has two plays that failed alike.
fn confirmed(both: impl Fn() -> [Outcome; 2], name: &str) -> Result<Confirmed, Failures> {
    let (mut earlier, mut failed): (Option<Vec<JobChange>>, Vec<Failures>) = (None, Vec::new());
    loop {
        let played = both();
        let failures = played.each_ref().map(failure);
        let (None, None, Some(old), Some(new)) =
            (&failures[0], &failures[1], &played[0].history, &played[1].history)
        else {
            let sides = |own: &Failures| own.each_ref().map(Option::is_some);
            if failed.iter().any(|own| sides(own) == sides(&failures)) {
                return Err(failures);
            }
            failed.push(failures);
            continue;
        };
        let mut seen = changes([old, new], name);
        if let Some(earlier) = &earlier {
            seen.retain(|own| {
                earlier.iter().any(|other| (&own.aspect, &own.job) == (&other.aspect, &other.job))
            });
        } else if !seen.is_empty() {
            earlier = Some(seen);
            continue;
        }
        return Ok(Confirmed {
            changes: seen,
            played,
            failures: failed.into_iter().flatten().flatten().map(|(words, _)| words).collect(),
        });
    }
}

/// A partition in which no job has started was not compared.
fn idle_partitions(upgrade: &Upgrade, used: &BTreeSet<Name>, decision: &mut Decision) {
    let open = upgrade.site.site.cluster.partitions.iter().filter(|own| own.state == PartitionState::Up);
    let idle =
        Vec::from_iter(open.filter(|own| !used.contains(&own.name)).map(|own| quoted(own.name))).join(", ");
    let what = format!("No job started under the site's policy in {idle}.");
    if used.is_empty() || (!idle.is_empty() && upgrade.site.own_jobs.is_empty()) {
        let change =
            "Give `--accounts` and `--jobs-from`, so that the jobs are ones which the site lets in.".into();
        decision.because(Answer::CannotTell, what, Vec::new(), Some(change));
    } else if !idle.is_empty() {
        decision.not_checked.push(what);
    }
}

/// Returns whether every scenario was played to its end on both.
pub fn compare(upgrade: &Upgrade, works: &[AsWritten; 2], decision: &mut Decision) -> bool {
    let own = upgrade.site.own_jobs.iter().cloned();
    let (mut sent, mut accepted, mut used, mut reached) = (0, 0, BTreeSet::new(), BTreeSet::new());
    for mut scenario in own.chain(probes::scenarios(&Cast::of(&upgrade.site.site))) {
        if upgrade.written.has_database() && !scenario.cluster.has_accounts() {
            scenario.cluster.qos.push(Qos { name: Qos::default_name(), ..Qos::default() });
        }
        let both = || on_both(|side| play(upgrade, side, &works[side], &scenario));
        let Confirmed { changes: seen, played: [old, new], failures } = match confirmed(both, &scenario.name)
        {
            Ok(played) => played,
            Err(failures) => {
                weigh(decision);
                stopped(failures, decision);
                return false;
            }
        };
        if !failures.is_empty() {
            let what = "A play under the site's policy failed once, and not again.".into();
            decision.because(Answer::CannotTell, what, failures, None);
        }
        (sent, accepted) = (sent + old.submissions.sent, accepted + old.submissions.accepted);
        let views = old.history.iter().flat_map(|own| &own.exchanges).flat_map(|own| &own.observation.jobs);
        used.extend(
            views.filter(|view| view.state.is_active()).flat_map(|view| view.terms.partitions.clone()),
        );
        reached.extend(old.script_reached.into_iter().chain(new.script_reached));
        seen.into_iter().for_each(|change| add(change, decision));
    }
    weigh(decision);
    let source = if upgrade.site.own_jobs.is_empty() {
        "made-up jobs"
    } else {
        "jobs, the site's own and made-up ones,"
    };
    decision.checked.push(format!(
        "Both releases got {sent} {source} under the site's policy as it is written. The old one accepted {accepted}."
    ));
    idle_partitions(upgrade, &used, decision);
    if !reached.is_empty() {
        let what = "The script needs what the sandbox lacks, so it may decide otherwise at the site.".into();
        let change = "In a copy of the script, put the answers in the place of those calls.".into();
        decision.because(Answer::CannotTell, what, reached.into_iter().take(8).collect(), Some(change));
    }
    true
}

fn stopped(failures: Failures, decision: &mut Decision) {
    let (allows, what, words) = match failures {
        [None, Some((words, true))] => {
            (Answer::NoGo, "Under the site's policy, only the new release fails.", words)
        }
        [Some((words, _)), _] => {
            (Answer::CannotTell, "The old release could not play the site's policy.", words)
        }
        [_, new] => (
            Answer::CannotTell,
            "The new release could not play the site's policy.",
            new.unwrap_or_default().0,
        ),
    };
    let change =
        words.starts_with(Filtered::FAILURE).then(|| "Mend the script where the message says.".into());
    decision.because(allows, what.into(), vec![words], change);
}

/// What a change means to the site's users, and the answer that it allows.
fn meaning(change: &JobChange) -> (Answer, String) {
    match &*change.aspect {
        ANSWER if change.against == ACCEPTED => (Answer::NoGo, "refuses what the old one accepts".into()),
        ANSWER if change.against.starts_with(ACCEPTED) => {
            (Answer::Go, "refuses what the old one never starts".into())
        }
        ANSWER if change.against.starts_with(BY_SCRIPT) => {
            (Answer::NoGo, "accepts what the site's script refused".into())
        }
        ANSWER => (Answer::Go, "accepts what the old one refuses".into()),
        "start" if change.target == WAITS => (Answer::NoGo, "leaves waiting what the old one starts".into()),
        "start" => (Answer::Go, "starts what the old one leaves waiting".into()),
        "resources" => (Answer::Go, "gives other resources".into()),
        "kind of node" => (Answer::Go, "chooses another kind of node".into()),
        aspect if OF_POLICY.contains(&aspect) => (Answer::NoGo, format!("gives another {aspect}")),
        aspect => (Answer::Go, format!("makes another {aspect}")),
    }
}

fn add(change: JobChange, decision: &mut Decision) {
    let is_alike = |own: &&mut JobChange| {
        meaning(own) == meaning(&change)
            && (change.aspect != ANSWER || (&own.against, &own.target) == (&change.against, &change.target))
    };
    match decision.jobs.iter_mut().find(is_alike) {
        Some(own) => own.occurrences += 1,
        None => decision.jobs.push(change),
    }
}

fn weigh(decision: &mut Decision) {
    for change in decision.jobs.clone() {
        let (allows, deed) = meaning(&change);
        let what = format!("The new release {deed} ({}).", counted(change.occurrences, "time"));
        let cure =
            "Mend the policy or the script for the jobs that fare otherwise, or tell their users.".into();
        decision.because(allows, what, change.evidence(), (allows == Answer::NoGo).then_some(cure));
    }
}
