//! Adapters that lie or shirk, of which none may pass, and honest runs, which all must.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use schedcheck::drive::diff::{Against, Cases, diff};
use schedcheck::drive::{Campaign, Machine, Replay, Setup, Shards, fuzz, replay, run};
use schedcheck::trace::Trace;
use schedcheck::{OutDir, scenario};
use schedcheck_models::*;
use schedcheck_reports::{Report, Verdict, html, junit, markdown, terminal};

use crate::{cases, reference};

/// How an adapter of the sound reference misbehaves.
#[derive(Clone, Copy)]
enum Lie {
    Refuses(fn(&Action) -> bool),
    RefusesVerb(&'static str),
    /// Accepts, and does nothing.
    Ignores(&'static str),
    /// Gets the cluster and its number.
    Declines(fn(&Cluster, u64) -> bool),
    DeclinesStep(u64),
    Promises(fn(&mut Promises)),
    Declares(fn(&mut Capabilities)),
    Shows(fn(&mut Observation)),
    /// Its clock runs on by this much in each step.
    Leaps(Seconds),
}

struct Liar {
    lie: Lie,
    inner: Box<dyn Target>,
    steps: u64,
}

static CLUSTERS: AtomicU64 = AtomicU64::new(0);

fn liar(lie: Lie) -> impl Fn() -> Box<dyn Target> + Sync {
    move || Box::new(Liar { lie, inner: reference(None), steps: 0 })
}

impl Target for Liar {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut declared = self.inner.describe()?;
        if let Lie::Declares(change) = self.lie {
            change(&mut declared);
        }
        Ok(declared)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.steps = 0;
        let (mut promises, mut seen) = self.inner.start(cluster)?;
        match self.lie {
            Lie::Declines(declines) if declines(cluster, CLUSTERS.fetch_add(1, Relaxed)) => {
                return Err(TargetError::Unsupported("not this one".into()));
            }
            Lie::Promises(change) => change(&mut promises),
            Lie::Shows(change) => change(&mut seen),
            _ => {}
        }
        Ok((promises, seen))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.steps += 1;
        let lie = self.lie;
        let own_reply = |action: &Action| match lie {
            Lie::Refuses(refuses) if refuses(action) => Some(Reply::Refused("no".into())),
            Lie::RefusesVerb(verb) if verb == action.verb().word() => Some(Reply::Refused("no".into())),
            Lie::Ignores(verb) if verb == action.verb().word() => Some(Reply::Accepted),
            _ => None,
        };
        let at = match lie {
            Lie::DeclinesStep(step) if step == self.steps => {
                return Err(TargetError::Unsupported("no".into()));
            }
            Lie::Leaps(length) => at + length,
            _ => at,
        };
        let passed: Vec<Action> =
            actions.iter().filter(|action| own_reply(action).is_none()).cloned().collect();
        let (replies, mut seen) = self.inner.step(at, &passed)?;
        if let Lie::Shows(change) = lie {
            change(&mut seen);
        }
        let mut replies = replies.into_iter();
        Ok((actions.iter().filter_map(|action| own_reply(action).or_else(|| replies.next())).collect(), seen))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.inner.audit(audit)
    }
}

const DECADE: Seconds = Seconds::days(3650);
const ALL_BUT_JOBS: Lie = Lie::Refuses(|action| !matches!(action, Action::Submit(_) | Action::Finish(_)));

fn quickly(new_target: &(dyn Fn() -> Box<dyn Target> + Sync)) -> Setup<'_> {
    Setup { jobs: 1, fail_fast: true, shrink_time: Duration::ZERO, ..Setup::new(new_target) }
}

/// Most refusals are findings too. These are tolerated, to see what the demands alone say.
fn tolerantly(new_target: &(dyn Fn() -> Box<dyn Target> + Sync)) -> Setup<'_> {
    Setup { fail_on: Some(Severity::Crash), ..quickly(new_target) }
}

fn campaign(lie: Lie, focus: Option<Focus>, count: u64) -> Report {
    fuzz(&quickly(&liar(lie)), &Campaign { focus, ..cases(count) })
}

fn avoid_everything(declared: &mut Capabilities) {
    let verbs = Verb::ALL.iter().filter(|verb| !matches!(verb, Verb::Submit | Verb::Finish));
    let avoid = |&verb| Avoid { verb, while_job: JobState::Running, why: "shy".into() };
    declared.avoid = verbs.map(avoid).collect();
}

#[test]
fn a_campaign_that_checked_too_little_is_inconclusive_and_says_why() {
    use Focus::{Accounting, Bluegene, Cray, Scheduling};
    use Lie::*;
    let mut wrong = Vec::new();
    for (lie, focus, count, says) in [
        (ALL_BUT_JOBS, None, 4, "plain commands"),
        (RefusesVerb("finish"), None, 5, "took `finish`"),
        (RefusesVerb("restart"), None, 10, "it refused `restart`: no"),
        (
            Refuses(
                |action| matches!(action, Action::Submit(new) if new.job.as_str().starts_with('j') && new.job != "j1".into()),
            ),
            Some(Scheduling),
            20,
            "took `submit`",
        ),
        (Declines(|_, number| number % 100 != 0), None, 200, "clusters"),
        (Declines(|_, number| number % 5 != 0), None, 100, "not this one"),
        (Declines(|cluster, _| cluster.backfill != Backfill::None), Some(Scheduling), 100, "plan.no-slip"),
        (Declines(|cluster, _| cluster.accounting), None, 500, "accounting.jobs"),
        (Declines(|cluster, _| cluster.bluegene.is_some()), Some(Bluegene), 20, "clusters"),
        (Declines(|cluster, _| !cluster.pools.is_empty()), Some(Cray), 40, "buffer.stage-order"),
        (Declines(|cluster, _| !cluster.licenses.is_empty()), None, 60, "with `licenses`"),
        (Declines(|cluster, _| cluster.preempt.is_some()), Some(Scheduling), 100, "with `preemption`"),
        (DeclinesStep(2), None, 2, "to their ends"),
        (DeclinesStep(15), None, 30, "to their ends"),
        (Promises(|own| own.planned = Planned::None), Some(Scheduling), 3, "promises no start"),
        (Promises(|own| own.resolution = DECADE), Some(Scheduling), 1, "`resolution`"),
        (Promises(|own| own.window = Seconds(1)), Some(Scheduling), 3, "`window`"),
        (Promises(|own| own.depth = Some(0)), None, 1, "depth"),
        (Promises(|own| own.rival_depth = Some(0)), None, 1, "depth"),
        (Promises(|own| own.crash_loses = DECADE), Some(Accounting), 1, "`crash_loses`"),
        (Promises(|own| own.buffer_lag = DECADE), Some(Cray), 1, "`buffer_lag`"),
        (Declares(avoid_everything), None, 60, "it avoids it"),
        (Declares(|own| own.features.clear()), Some(Scheduling), 1, "it needs backfill"),
        (Declares(|own| own.features.clear()), Some(Accounting), 1, "it needs accounting"),
    ] {
        let report = fuzz(&tolerantly(&liar(lie)), &Campaign { focus, ..cases(count) });
        if report.verdict != Verdict::Inconclusive || !report.problems.concat().contains(says) {
            wrong.push(format!("{says}: {:?} {:?}", report.verdict, report.problems));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Whether these fail or are inconclusive depends on the cases.
#[test]
fn no_other_lie_passes() {
    use Lie::*;
    let ignored = ["submit", "finish", "cancel", "hold", "suspend", "requeue", "down", "update", "reserve"];
    let others = [
        Promises(|own| own.limit_unit = DECADE),
        Promises(|own| own.memory_unit = Bytes(1 << 50)),
        Shows(|seen| seen.nodes.iter_mut().for_each(|node| node.used = Default::default())),
        Shows(|seen| seen.jobs.iter_mut().for_each(|job| job.shares = Default::default())),
        Shows(|seen| seen.jobs.iter_mut().for_each(|job| job.priority = 1)),
        Shows(|seen| seen.jobs.clear()),
        Shows(|seen| {
            let waiting = seen.jobs.iter_mut().filter(|job| job.state == JobState::Pending);
            waiting.for_each(|job| (job.start, job.planned) = Default::default());
        }),
        Leaps(Seconds::days(30)),
    ];
    let lies = ignored.map(Ignores).into_iter().chain(others).enumerate();
    let passes =
        |(_, lie): &(usize, Lie)| campaign(*lie, Some(Focus::Scheduling), 150).verdict == Verdict::Pass;
    assert_eq!(lies.filter(passes).map(|(number, _)| number).collect::<Vec<_>>(), [0; 0]);
}

#[test]
fn no_verb_may_be_refused_altogether() {
    let focus = |verb: &str| match verb {
        "upgrade" => Focus::Upgrade,
        "update_node" => Focus::Twins,
        "end_stage" | "end_health_check" | "set_granularity" => Focus::Cray,
        _ if verb.contains("buffer") => Focus::Cray,
        _ if verb.contains("block") || verb == "fail_boot" => Focus::Bluegene,
        _ if verb.contains("database") => Focus::Accounting,
        _ => Focus::Scheduling,
    };
    let passes = |verb: &&&'static str| {
        [20, 100, 600]
            .into_iter()
            .all(|count| campaign(Lie::RefusesVerb(verb), Some(focus(verb)), count).verdict == Verdict::Pass)
    };
    // The reference offers no event.
    let words = Vec::from_iter(Verb::ALL.iter().filter(|&&verb| verb != Verb::Event).map(|verb| verb.word()));
    assert_eq!(words.iter().filter(passes).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn written_scenarios_and_either_side_of_a_diff_are_held_to_the_same() {
    let mut suite = scenario::gather(&["scheduling".into()]).unwrap();
    suite
        .iter_mut()
        .for_each(|written| written.scenario.steps.retain(|step| !matches!(step, Step::Expect(_))));
    let sound = || reference(None);
    for lie in [
        ALL_BUT_JOBS,
        Lie::Declines(|_, number| number % 10 != 0),
        Lie::DeclinesStep(3),
        Lie::Promises(|own| own.resolution = DECADE),
    ] {
        let liar = liar(lie);
        assert_ne!(run(&quickly(&liar), &suite).verdict, Verdict::Pass);
        for cases in [Cases::Written(&suite), Cases::Generated(&cases(12))] {
            let as_target = diff(&quickly(&liar), &Against { new_target: &sound, out: None }, cases);
            let as_against = diff(&quickly(&sound), &Against { new_target: &liar, out: None }, cases);
            assert!(as_target.report.verdict != Verdict::Pass && as_against.report.verdict != Verdict::Pass);
        }
    }
}

#[test]
fn shards_that_are_too_small_to_tell_are_judged_when_they_are_merged() {
    let (folder, liar) = (tempfile::tempdir().unwrap(), liar(Lie::RefusesVerb("update")));
    let open = |name: &str| OutDir::open(&folder.path().join(name), "liar").unwrap();
    let (mut folders, mut refused) = (Vec::new(), 0);
    for number in 1..=8 {
        let shard = format!("{number}/8").parse().unwrap();
        let report = fuzz(&tolerantly(&liar), &Campaign { shard, ..cases(96) });
        assert_eq!(report.problems, [""; 0]);
        refused += report.refused;
        open(&number.to_string()).write_report(&report).unwrap();
        folders.push(folder.path().join(number.to_string()));
    }
    let (merged, whole) = (
        Shards::read(&folders).unwrap().failing_on(Some(Severity::Crash)).merge(&open("all")),
        fuzz(&tolerantly(&liar), &cases(96)),
    );
    assert_eq!((merged.verdict, merged.refused), (Verdict::Inconclusive, refused));
    assert_eq!((&merged.problems, merged.refused), (&whole.problems, whole.refused));
    let run = (&merged).into();
    for text in [
        terminal::render(&merged, false),
        markdown::render(run),
        junit::render(run, "2020-01-31T12:00:00"),
        html::render(run, ""),
    ] {
        assert!(
            text.contains("took `update` in only 0 of")
                && text.contains(&format!("{refused} refused actions")),
            "{text}"
        );
    }
}

#[test]
fn a_replay_is_held_to_the_same() {
    let row = |job| format!("{job} {job}00 -1 500 3 -1 -1 3 3600 -1 1 1 1 -1 1 1 -1 -1\n");
    let text: String = (1..=10).map(row).collect();
    let trace = &Trace::read("t.swf".as_ref(), text.as_bytes()).unwrap();
    let machine = Machine::Plain { nodes: 8, cpus_per_node: 1, backfill: Backfill::Easy };
    let terms = Replay { source: "t", trace, machine, is_checked: true };
    assert_eq!(replay(&quickly(&|| reference(None)), &terms).0.verdict, Verdict::Pass);
    let avoids_jobs = |own: &mut Capabilities| {
        own.avoid = vec![Avoid { verb: Verb::Submit, while_job: JobState::Running, why: "shy".into() }];
    };
    for (lie, says) in [
        (Lie::Promises(|own| own.resolution = DECADE), "`resolution`"),
        (Lie::Promises(|own| own.planned = Planned::None), "promises no start"),
        (Lie::RefusesVerb("finish"), "only 0 of 10 ends"),
        (Lie::Declares(avoids_jobs), "of 10 jobs of the trace"),
    ] {
        let (report, _) = replay(&quickly(&liar(lie)), &terms);
        assert_eq!(report.verdict, Verdict::Inconclusive, "{says}");
        assert!(report.problems.concat().contains(says), "{:?}", report.problems);
    }
}

#[test]
fn honest_campaigns_of_any_length_pass() {
    let sound = || reference(None);
    let modest = liar(Lie::Declines(|cluster, _| cluster.backfill == Backfill::Conservative));
    let plain = liar(Lie::Declares(|own| own.features.clear()));
    for focus in Focus::ALL.iter().copied().map(Some).chain([None]) {
        for (seed, count) in (1..).zip([3, 3, 5, 5, 10, 10, 20, 40]) {
            let report = fuzz(&quickly(&sound), &Campaign { seed, focus, ..cases(count) });
            assert_eq!((report.verdict, report.problems), (Verdict::Pass, Vec::new()), "{focus:?} {seed}");
        }
    }
    assert_eq!(fuzz(&quickly(&modest), &cases(100)).problems, [""; 0]);
    assert_eq!(fuzz(&quickly(&plain), &cases(100)).problems, [""; 0]);
}
