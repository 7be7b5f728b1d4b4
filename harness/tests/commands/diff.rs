//! `diff`: as a command, on targets that are altered in process, and on histories.

use std::process::Command;

use schedcheck::drive::diff::{Against, Cases, diff, first_difference};
use schedcheck::drive::{Campaign, Setup};
use schedcheck::protocol::Remote;
use schedcheck::{runner, scenario};
use schedcheck_judge::*;
use schedcheck_models::*;
use schedcheck_reference::Reference;
use schedcheck_reports::{Change, DiffReport, Exchange, History, Status, Verdict};
use serde_json::json;

use super::{BINARY, Desk, EXAMPLE, SLIP};

impl Desk {
    /// Runs a command that a report gives.
    fn replays(&self, code: i32, command: &serde_json::Value) -> String {
        let words: Vec<&str> = command.as_str().unwrap().split(' ').skip(1).collect();
        self.schedcheck(code, &words)
    }
}

#[test]
fn a_fault_broke_one_way_and_healed_the_other() {
    let desk = Desk::new();
    desk.write_bare_example("a.yaml");
    let broke = ["diff", "--target", SLIP, "--against", "reference", "a.yaml"];
    assert!(desk.schedcheck(1, &broke).contains("BROKE plan.no-slip"));
    let report = desk.report();
    assert_eq!((&report["verdict"], &report["counts"]), (&json!("fail"), &json!({"broke": 1})));
    assert_eq!((&report["schema"], &report["cases"], &report["healed"]), (&json!(1), &json!(1), &json!([])));
    desk.replays(1, &report["findings"][0]["replay"]);

    desk.write("known.yaml", &desk.read("schedcheck-out/findings/1/known.yaml").replace("\"\"", "accepted"));
    assert!(desk.schedcheck(0, &[&broke[..], &["--known", "known.yaml"]].concat()).contains("BROKE, KNOWN"));

    assert!(desk.schedcheck(0, &["diff", "--against", SLIP, "a.yaml"]).contains("HEALED plan.no-slip"));
    let report = desk.report();
    assert_eq!(report["findings"], json!([]));
    desk.replays(1, &report["healed"][0]["replay"]);

    let text = desk.schedcheck(0, &["diff", "--target", SLIP, "--against", SLIP, "a.yaml"]);
    assert!(text.contains("on both: plan.no-slip"), "{text}");
    assert_eq!(desk.report()["counts"], json!({"same": 1}));
}

#[test]
fn generated_findings_and_differences_are_shrunk_and_replay() {
    let desk = Desk::new();
    let arguments = "diff --against reference:newest-job-first --seed 1 --cases 6 --focus scheduling -j1";
    let text = desk.schedcheck(0, &arguments.split(' ').collect::<Vec<_>>());
    assert!(text.contains("DIFFERS") && text.contains("   - ") && text.contains("   + "), "{text}");
    let report = desk.report();
    for found in [&report["differences"][0], &report["healed"][0]] {
        let (steps, before) = (found["steps"].as_u64().unwrap(), found["shrunk_from"].as_u64().unwrap());
        assert!(steps <= 6 && steps <= before, "{found}");
    }
    desk.replays(0, &report["differences"][0]["replay"]);
    assert_eq!(desk.report()["differences"][0]["kind"], report["differences"][0]["kind"]);
}

#[test]
fn bad_usage_and_a_target_that_cannot_start_are_no_pass() {
    let desk = Desk::new();
    desk.schedcheck(2, &["diff"]);
    desk.schedcheck(2, &["diff", "--against", "reference", "--cases", "3", EXAMPLE]);
    let text = desk.schedcheck(3, &["diff", "--against", "exec:false", EXAMPLE]);
    assert!(text.contains("problem: --against") && text.contains("nothing was compared"), "{text}");
}

/// Declares less than it could. Its clusters have the slip while `faulty` has not counted down to zero.
struct Altered {
    declare: fn(&mut Capabilities),
    faulty: usize,
    inner: Reference,
}

impl Target for Altered {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.inner.describe()?;
        (self.declare)(&mut capabilities);
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let is_faulty = self.faulty > 0;
        self.faulty = self.faulty.saturating_sub(1);
        self.inner = Reference::new(is_faulty.then(|| "completing-slip".parse().unwrap()));
        self.inner.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.inner.step(at, actions)
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.inner.audit(audit)
    }
}

/// Has the slip in its first clusters only, and does not promise to repeat itself.
pub fn unsteady(faulty: usize) -> Box<dyn Target> {
    Box::new(Altered {
        declare: |declared| declared.deterministic = false,
        faulty,
        inner: Reference::new(None),
    })
}

type Alteration = (fn(&mut Capabilities), usize);
const SOUND: Alteration = (|_| {}, 0);

fn compare(target: Alteration, against: Alteration, campaign: Option<&Campaign>) -> DiffReport {
    let make = |(declare, faulty): Alteration| -> Box<dyn Target> {
        Box::new(Altered { declare, faulty, inner: Reference::new(None) })
    };
    let mut written = scenario::gather(&[EXAMPLE.into()]).unwrap();
    written[0].scenario.steps.retain(|step| !matches!(step, Step::Expect(_)));
    let cases = campaign.map_or(Cases::Written(&written), Cases::Generated);
    diff(&Setup::new(&|| make(target)), &Against { new_target: &|| make(against), out: None }, cases)
}

#[test]
fn a_finding_that_does_not_repeat_is_neither_broke_nor_healed() {
    let unsteady: fn(&mut Capabilities) = |declared| declared.deterministic = false;
    let once = compare((unsteady, 1), SOUND, None);
    assert_eq!(once.report.findings[0].status(), Status::Unconfirmed);
    assert_eq!((once.report.verdict, once.comparisons[0].change), (Verdict::Inconclusive, Change::Undecided));
    let once = compare(SOUND, (unsteady, 1), None);
    assert_eq!((once.healed.len(), once.comparisons[0].change), (0, Change::Undecided));
    assert_eq!(compare((unsteady, 2), SOUND, None).report.verdict, Verdict::Fail);
    assert_eq!(compare(SOUND, (unsteady, 2), None).comparisons[0].change, Change::Healed);
}

#[test]
fn what_one_target_lacks_is_not_compared() {
    let no_epilog: Alteration = (|declared| declared.features.retain(|&kept| kept != Feature::Epilog), 0);
    let written = compare(SOUND, no_epilog, None);
    assert_eq!(written.comparisons[0].change, Change::Unsupported);
    assert_eq!(written.comparisons[0].why.as_deref(), Some("--against does not declare epilog"));
    assert_eq!(written.report.verdict, Verdict::Inconclusive);

    let no_estimates: fn(&mut Capabilities) =
        |declared| declared.features.retain(|&kept| kept != Feature::Estimates);
    let blind = compare((no_estimates, 1), (|_| {}, 1), None);
    assert!(
        blind.healed.is_empty() && blind.undecided[0].why.contains("--target does not declare estimates")
    );

    // The slip needs an epilog or a health check, so no case that both can play has it.
    let prompt: fn(&mut Capabilities) =
        |declared| declared.features.retain(|kept| ![Feature::Epilog, Feature::HealthCheck].contains(kept));
    let campaign = Campaign { seed: 1, cases: Some(100), ..Campaign::default() };
    let generated = compare((|_| {}, usize::MAX), (prompt, 0), Some(&campaign));
    // A short case may have no job that is taken.
    let agreed = generated.counts[&Change::Same] + generated.counts.get(&Change::Undecided).unwrap_or(&0);
    assert_eq!((generated.report.verdict, agreed), (Verdict::Pass, 100));
}

/// Each change is a time, a job, its state and its node. The history ends at 1,000 s.
fn history(resolution: u64, changes: &[(u64, &str, JobState, &str)]) -> History {
    let exchange = |time: u64, jobs| {
        let observation =
            Observation { now: Seconds(time), gone: Some(Gone::default()), jobs, ..Default::default() };
        Exchange { at: Seconds(time), observation, ..Exchange::default() }
    };
    let exchanges = changes.iter().map(|&(time, job, state, node)| {
        let nodes = NodeSetView { names: node.parse().unwrap(), ..NodeSetView::default() };
        exchange(time, vec![JobView { job: job.into(), state, nodes, ..JobView::default() }])
    });
    History {
        promises: Promises { resolution: Seconds(resolution), ..Promises::default() },
        exchanges: exchanges.chain([exchange(1_000, Vec::new())]).collect(),
        ..History::default()
    }
}

#[test]
fn times_are_compared_within_the_coarser_resolution() {
    use JobState::{Pending, Running, Timeout};
    let kind = |target: &[_], against: &[_]| {
        first_difference(&history(60, target).into(), &history(0, against).into()).map(|parting| parting.kind)
    };
    let exact = [(100, "a", Running, "n0"), (500, "b", Running, "n0")];
    assert_eq!(kind(&[(160, "a", Running, "n0"), (620, "b", Running, "n0")], &exact), None);
    assert_eq!(kind(&[(161, "a", Running, "n0"), exact[1]], &exact).unwrap(), "running later");
    assert_eq!(kind(&[exact[0], (439, "b", Running, "n0")], &exact).unwrap(), "running earlier");
    assert_eq!(kind(&[(100, "a", Running, "n1")], &exact).unwrap(), "running on other nodes");
    assert_eq!(kind(&[(100, "a", Pending, "n0"), (160, "a", Running, "n0"), exact[1]], &exact), None);
    let waits = [(100, "a", Pending, "n0"), (161, "a", Running, "n0"), exact[1]];
    assert_eq!(kind(&waits, &exact).unwrap(), "pending instead of running");
    assert_eq!(kind(&exact[..1], &[exact[0], (941, "a", Timeout, "n0")]), None);
    assert_eq!(kind(&exact[..1], &[exact[0], (940, "a", Timeout, "n0")]).unwrap(), "not timeout");
}

#[test]
fn serve_gives_the_same_histories_as_the_reference() {
    let mut served = Remote::new(|| {
        let mut shell = Command::new("sh");
        shell.args(["-c", "\"$0\" serve", BINARY]);
        shell
    });
    let mut reference = Reference::new(None);
    let capabilities = reference.describe().unwrap();
    assert_eq!(served.describe().unwrap(), capabilities);
    for case in 0..1_000 {
        let targets: [&mut dyn Target; 2] = [&mut reference, &mut served];
        let [direct, remote] = targets.map(|target| {
            let generator = Generator::new(Choices::for_case(1, case), &capabilities, None);
            runner::record_generated(target, &capabilities, generator, &mut |_| false).1.history.unwrap()
        });
        assert!(direct.exchanges.len() > 1 && !direct.is_cut(), "case {case} was not played");
        let parting =
            direct.exchanges.iter().zip(&remote.exchanges).find(|(direct, remote)| direct != remote);
        assert!(direct == remote, "case {case}: {parting:#?}");
    }
}
