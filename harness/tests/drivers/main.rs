//! `run`, `fuzz`, the shrinker and known findings, on the reference in process.

mod altered;
mod campaigns;
mod frugal;
mod gate;
mod known;
mod liars;
mod marks;
mod pairs;
mod reruns;
#[cfg(target_os = "linux")]
mod signals;
mod thresholds;
mod verdicts;

use std::path::Path;

use schedcheck::Known;
use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck::scenario::{self, Written};
use schedcheck_models::*;
use schedcheck_reference::Reference;
use schedcheck_reports::Report;

const INCIDENTS: [(&str, &str, &str); 3] = [
    ("completing-slip", "completing-node-keeps-start", "plan.no-slip"),
    ("suspended-underflow", "suspended-job-survives-reconfigure", "counter."),
    ("idle-shown-mixed", "idle-node-is-not-mixed", "node."),
];

fn reference(fault: Option<&str>) -> Box<dyn Target> {
    Box::new(Reference::new(fault.map(|name| name.parse().unwrap())))
}

fn built_in(name: &str) -> Vec<Written> {
    scenario::gather(&[name.into()]).unwrap()
}

fn without_expects(name: &str) -> Vec<Written> {
    let mut written = built_in(name);
    written[0].scenario.steps.retain(|step| !matches!(step, Step::Expect(_)));
    written
}

fn cases(count: u64) -> Campaign {
    Campaign { seed: 1, cases: Some(count), ..Campaign::default() }
}

fn on_one_node(steps: &str) -> Written {
    let text = format!("schema: 1\ncluster: {{nodes: [{{names: n0}}]}}\nsteps: [{steps}]");
    Written { source: String::new(), scenario: scenario::parse(Path::new("a"), &text).unwrap() }
}

fn fuzz_underflow(jobs: usize, known: Known, campaign: &Campaign) -> Report {
    fuzz(&Setup { jobs, known, ..Setup::new(&|| reference(Some("suspended-underflow"))) }, campaign)
}
