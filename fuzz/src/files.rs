//! The files that people write or export.

use std::collections::HashSet;
use std::path::Path;

use schedcheck::scenario::{self, to_yaml};
use schedcheck::site::{self, Scale};
use schedcheck::trace::{Trace, TraceJob};
use schedcheck::{InputError, Known, runner};
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Action, Scenario, Seconds, Step};

use crate::cases::{flaw, reference};
use crate::{parts, with_crlf};

fn file() -> &'static Path {
    Path::new("input")
}

/// The place must be in the file, and nothing in the message may steer a terminal.
fn refusal(error: InputError, bytes: &[u8]) -> String {
    let message = error.to_string();
    let lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r')).count();
    // An unclosed bracket shows just past the last line.
    assert!(error.line.is_none_or(|line| (1..=lines + 1).contains(&line)), "{message}");
    assert!(!message.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "{message:?}");
    message
}

fn survives(scenario: &Scenario) {
    let written = to_yaml(scenario);
    assert_eq!(scenario::parse(file(), &written).as_ref(), Ok(scenario), "{written}");
}

/// A file may ask for years or for huge arrays, and playing those takes its time.
fn is_brief(scenario: &Scenario) -> bool {
    let length = scenario.steps.iter().fold(Seconds::ZERO, |sum, step| match step {
        Step::Advance(time) | Step::At(time) => sum + *time,
        _ => sum,
    });
    let is_small = |action: &Action| match action {
        Action::Submit(request) => request.array.is_none_or(|array| array.count() <= 20),
        _ => true,
    };
    length < Seconds::days(10) && scenario.steps.iter().flat_map(Step::actions).all(is_small)
}

/// What loads can be saved and loads the same, and breaks no invariant on the reference.
pub fn scenario(bytes: &[u8]) -> Result<(), String> {
    let text = String::from_utf8_lossy(bytes);
    let scenario = scenario::parse(file(), &text).map_err(|error| refusal(error, bytes))?;
    survives(&scenario);
    if is_brief(&scenario) {
        let (mut target, capabilities) = reference(None);
        assert_eq!(flaw(&runner::play(&mut target, &capabilities, &scenario, &mut |_| false)), None);
    }
    Ok(())
}

/// An entry's scenario is one that a file of its own could hold.
pub fn known(bytes: &[u8]) -> Result<(), String> {
    let text = String::from_utf8_lossy(bytes);
    let known = Known::parse(file(), &text).map_err(|error| refusal(error, bytes))?;
    known.scenarios().for_each(|written| survives(&written.scenario));
    if let Some(text) = with_crlf(&text) {
        let again = Known::parse(file(), &text).expect("line ends do not matter");
        assert_eq!(format!("{again:?}"), format!("{known:?}"));
    }
    Ok(())
}

/// The parts are slurm.conf, gres.conf, the text of every include, and topology.conf. A site's cluster is one that a
/// scenario may have, and on which a case can be played.
pub fn slurm_conf(bytes: &[u8]) -> Result<(), String> {
    let read = |text: &str| {
        let [slurm_conf, gres_conf, included, topology_conf] = parts(text);
        let texts = site::Texts { slurm_conf, gres_conf, topology_conf, ..Default::default() };
        site::parse_for(&[], &texts, &mut |_| Ok(included.into()), Scale::Small)
    };
    let text = String::from_utf8_lossy(bytes);
    let imported = read(&text).map_err(|error| error.to_string())?;
    if let Some(text) = with_crlf(&text) {
        assert_eq!(read(&text).as_ref(), Ok(&imported));
    }
    let (mut target, capabilities) = reference(None);
    let generator = Generator::on_site(Choices::from_bytes(&[]), &capabilities, None, &imported.site);
    let (scenario, outcome) = runner::generate(&mut target, &capabilities, generator, &mut |_| true);
    assert_eq!((flaw(&outcome), &outcome.error), (None, &None));
    scenario::parse(file(), &to_yaml(&scenario)).expect("a case on a site can be saved");
    Ok(())
}

/// The jobs are fit to be played, and the same after a way through the Standard Workload Format.
pub fn trace(bytes: &[u8]) -> Result<(), String> {
    let trace = Trace::read(file(), bytes).map_err(|error| refusal(error, bytes))?;
    let jobs = &trace.jobs;
    assert!(jobs.is_sorted_by_key(|job| job.submit));
    assert!(jobs.iter().all(|job| job.processors > 0 && (Seconds(1)..=job.limit).contains(&job.runtime)));
    assert_eq!(jobs.iter().map(|job| job.name).collect::<HashSet<_>>().len(), jobs.len(), "{jobs:?}");

    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.starts_with('\u{feff}')) {
        let saved = format!("\u{feff}{}", with_crlf(text).as_deref().unwrap_or(text));
        assert_eq!(Trace::read(file(), saved.as_bytes()).as_ref(), Ok(&trace));
    }
    if !jobs.is_empty() {
        let terms = |job: &TraceJob| (job.submit.0, job.runtime.0, job.processors, job.limit.0);
        let row = |(id, (submit, runtime, size, limit))| {
            format!("{id} {submit} -1 {runtime} {size} -1 -1 {size} {limit}\n")
        };
        let rows: String = jobs.iter().map(terms).enumerate().map(row).collect();
        let again = Trace::read(file(), rows.as_bytes()).expect("a trace's jobs make a trace");
        assert!(again.jobs.iter().map(terms).eq(jobs.iter().map(terms)), "{rows}");
    }
    Ok(())
}
