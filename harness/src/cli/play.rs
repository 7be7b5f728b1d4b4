//! `run`, `fuzz` and `shrink`: sets a driver up, shows its progress, and prints and saves its report.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use schedcheck::drive::{self, Campaign, Event, NewTarget, Night, Setup};
use schedcheck::scenario::Written;
use schedcheck::{Earlier, InputError, Known, OutDir, deadline, interrupt, scenario};
use schedcheck_reports::{Finding, Report, Run, Verdict, printable, terminal};

use super::gate::NightOptions;
use super::settings::Settings;
use super::target::TargetSpec;
use super::{FuzzOptions, Shared, complain, inconclusive, say};

const DEFAULT_CASES: u64 = 1_000;
const DEFAULT_TIME: Duration = Duration::from_secs(600);
/// Far more bytes than a case uses, so the rest of a longer file cannot matter.
const MOST_CHOICES: u64 = 16 << 20;

pub fn run(
    paths: &[PathBuf],
    rerun: bool,
    twins: bool,
    settings: &Settings,
    shared: &Shared,
) -> Result<ExitCode, InputError> {
    let checks = shared.checks.load()?;
    // A known file serves runs without its checks too.
    let is_judged = |own: &Written| checks.lacks(&own.scenario.checks).is_none();
    let mut scenarios: Vec<Written> = match paths {
        [] if rerun => schedcheck::saved_scenarios(&shared.out)?,
        [] => scenario::built_in()?
            .into_iter()
            .chain(Known::load_all(&shared.known)?.scenarios().filter(is_judged))
            .collect(),
        _ => scenario::gather(paths)?,
    };
    for Written { scenario, .. } in &mut scenarios {
        let hops = scenario::further_hops(&scenario.steps, shared.target.releases().len().saturating_sub(2));
        scenario.steps.extend(hops);
    }
    settings.apply(&mut scenarios)?;
    if twins {
        scenarios = scenarios.into_iter().flat_map(scenario::with_twins).collect();
    }
    drive(shared, Some(scenarios.len() as u64), None, |setup| {
        if paths.is_empty() && !rerun {
            // Those of `--known auto`, which are known only once the target has answered.
            let is_new = |own: &Written| scenarios.iter().all(|listed| listed.source != own.source);
            let more: Vec<Written> = setup.known.scenarios().filter(is_judged).filter(is_new).collect();
            scenarios.extend(more);
        }
        drive::run(&setup, &scenarios)
    })
}

pub fn shrink(
    folders: &[PathBuf],
    time: Option<Duration>,
    against: Option<&TargetSpec>,
    shared: &Shared,
) -> Result<ExitCode, InputError> {
    let against = against.map(|spec| spec.for_run(&shared.out, shared.patience));
    let read = |folder: &PathBuf| Ok((folder.display().to_string(), schedcheck::read_finding(folder)?));
    let findings = folders.iter().map(read).collect::<Result<Vec<_>, InputError>>()?;
    drive(shared, Some(findings.len() as u64), None, |setup| {
        let setup = Setup { shrink_time: time.unwrap_or(setup.shrink_time), ..setup };
        drive::shrink_further(&setup, findings, against.as_ref().map(|own| own as NewTarget))
    })
}

pub fn campaign_of(fuzz: &FuzzOptions, targets: &[&TargetSpec]) -> Result<Campaign, InputError> {
    let (cases, time) = match (fuzz.cases.map(u64::from), fuzz.time) {
        _ if fuzz.bytes.is_some() => (Some(1), None),
        (None, None) => (Some(DEFAULT_CASES), Some(DEFAULT_TIME)),
        given => given,
    };
    let seed = fuzz.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32);
    let site = super::site::load(fuzz, targets)?;
    let bytes = fuzz.bytes.as_deref().map(read_choices).transpose()?.map(Into::into);
    Ok(Campaign {
        seed,
        cases,
        time,
        focus: fuzz.focus,
        shard: fuzz.shard.unwrap_or_default(),
        site,
        bytes,
        ..Campaign::default()
    })
}

fn read_choices(file: &Path) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|opened| opened.take(MOST_CHOICES).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| InputError::new(file, error))
}

pub fn fuzz(
    fuzz: &FuzzOptions,
    night: &NightOptions,
    settings: &Settings,
    shared: &Shared,
) -> Result<ExitCode, InputError> {
    let campaign = Campaign { slurm: settings.checked()?, ..campaign_of(fuzz, &[&shared.target])? };
    let checks = shared.checks.load()?;
    let mut earlier = if fuzz.bytes.is_some() { Vec::new() } else { night.earlier(shared)? };
    // The cure for a broken rule is a change of the site, which the saved cluster lacks.
    let is_of_site = |own: &mut Earlier| {
        campaign.site.is_some() && checks.rule(&own.finding.violation.invariant).is_some()
    };
    for own in earlier.extract_if(.., is_of_site) {
        let note = format!("{} has the site as it was then, and is not played again", own.folder.display());
        writeln!(io::stderr(), "{}", printable(&note)).ok();
    }
    let against = night.against.as_ref().map(|spec| spec.for_run(&shared.out, shared.patience));
    let prefix = if let TargetSpec::Slurm(dir) = &shared.target { dir.as_deref() } else { None };
    let meter = night.coverage.then(|| super::coverage::begin(prefix)).transpose()?;
    let source = campaign.used_seed().map_or("given bytes".into(), |seed| format!("seed {seed}"));
    drive(shared, campaign.own_cases(), campaign.time, |setup| {
        writeln!(io::stderr(), "fuzzing {} with {source}", printable(&shared.target.to_string())).ok();
        let shrink_time = fuzz.shrink_time.unwrap_or(setup.shrink_time);
        let out = setup.out;
        let complete = |finding: &mut Finding| {
            out.iter().for_each(|out| super::reproducer::add_to(finding, &shared.target, checks, out))
        };
        let against = against.as_ref().map(|own| own as NewTarget);
        let night = Night { against, earlier, case_time: night.case_time, complete: Some(&complete) };
        let mut report = drive::fuzz_night(&Setup { shrink_time, ..setup }, &campaign, night);
        meter.iter().for_each(|meter| super::coverage::add_to(&mut report, meter));
        report
    })
}

/// It draws only on a terminal. Without a number of cases, it fills with time.
fn progress_bar(cases: Option<u64>, time: Option<Duration>) -> ProgressBar {
    let template =
        if cases.is_some() { "{bar:40} {pos}/{len} {elapsed}" } else { "{bar:40} {msg} cases {elapsed}" };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(cases.or(time.map(|time| time.as_secs())).unwrap_or(0)).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}

pub fn wants_colour() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    io::stdout().is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

pub fn drive(
    shared: &Shared,
    cases: Option<u64>,
    time: Option<Duration>,
    driver: impl FnOnce(Setup) -> Report,
) -> Result<ExitCode, InputError> {
    let end = time.and_then(|time| Instant::now().checked_add(time));
    let checks = shared.checks.load()?;
    let (mut report, out) = with_setup(shared, cases, time, driver)?;
    deadline::within(end, || {
        report
            .findings
            .iter_mut()
            .for_each(|own| super::reproducer::add_to(own, &shared.target, checks, &out))
    });
    if report.target.name.is_empty() {
        report.target.name = shared.target.to_string();
    }
    Ok(conclude(&out, &report, &terminal::render(&report, wants_colour()), report.verdict))
}

pub fn with_setup<R>(
    shared: &Shared,
    cases: Option<u64>,
    time: Option<Duration>,
    driver: impl FnOnce(Setup) -> R,
) -> Result<(R, OutDir), InputError> {
    let (known, checks) = (Known::load_all(&shared.known)?, shared.checks.load()?.clone());
    known.remarks().for_each(|remark| eprintln!("warning: {}", printable(&remark)));
    let out = OutDir::open(&shared.out, &shared.target.to_string())?.with_known(&shared.known);
    let out = out.with_checks(&shared.checks.checks).with_foreign_code(super::foreign::given());
    interrupt::catch_signals();
    let bar = progress_bar(cases, time);
    let ended = AtomicU64::new(0);
    let watch = |event: Event| match event {
        Event::CaseEnded if cases.is_some() => bar.inc(1),
        Event::CaseEnded => {
            bar.set_message(ended.fetch_add(1, Relaxed).saturating_add(1).to_string());
            bar.set_position(bar.elapsed().as_secs());
        }
        Event::Found(found) => {
            let (invariant, symptom) =
                (&found.violation.invariant, printable(&found.violation.signature.symptom));
            let notice =
                format!("case {} at {:.1} s: {invariant}: {symptom}; shrinking", found.case, found.seconds);
            bar.suspend(|| writeln!(io::stderr(), "{notice}").ok());
        }
    };
    let new_target = shared.target.for_run(&shared.out, shared.patience);
    let known = bar.suspend(|| super::known::for_target(known, &new_target));
    let defaults = Setup::new(&new_target);
    let jobs = shared.jobs.map_or(defaults.jobs, usize::from);
    let report = driver(Setup {
        known,
        checks,
        out: Some(&out),
        jobs,
        fail_fast: shared.fail_fast,
        fail_on: shared.threshold.fail_on,
        watch: &watch,
        ..defaults
    });
    bar.finish_and_clear();
    Ok((report, out))
}

/// Saves a report and prints its text.
pub fn conclude<'a>(
    out: &OutDir,
    report: impl serde::Serialize + Into<Run<'a>>,
    text: &str,
    verdict: Verdict,
) -> ExitCode {
    let written = out.write_report(report);
    say(text);
    if let Err(error) = written {
        complain(error);
        if verdict == Verdict::Pass {
            return inconclusive();
        }
    }
    verdict.exit_code().into()
}
