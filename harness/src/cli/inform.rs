//! `list` and `explain`.

use std::path::Path;
use std::process::ExitCode;

use clap::ValueEnum;
use schedcheck::{InputError, scenario};
use schedcheck_judge::{Excuse, INVARIANTS, Invariant};
use schedcheck_reference::Fault;
use schedcheck_scenarios::SUITE;

use super::say;

#[derive(Clone, Copy, ValueEnum)]
pub enum Listing {
    Invariants,
    Excuses,
    Faults,
    Scenarios,
    Known,
    Options,
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn list(what: Listing) -> Result<ExitCode, InputError> {
    let rows: Vec<(String, String)> = match what {
        Listing::Invariants => {
            INVARIANTS.iter().map(|listed| (listed.id.into(), listed.holds.into())).collect()
        }
        Listing::Excuses => {
            Excuse::all().map(|excuse| (excuse.name().into(), about_excuse(excuse))).collect()
        }
        Listing::Faults => {
            Fault::ALL.iter().map(|fault| (fault.name().into(), fault.about().into())).collect()
        }
        Listing::Options => schedcheck_slurm::options::rows(),
        Listing::Known => super::known::rows(),
        Listing::Scenarios => scenario::built_in()?
            .into_iter()
            .map(|written| (written.scenario.name, written.scenario.about))
            .collect(),
    };
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.iter().for_each(|(name, about)| say(&format!("{name:width$}  {}\n", one_line(about))));
    Ok(ExitCode::SUCCESS)
}

fn of_invariant(invariant: &Invariant) -> String {
    format!("{}\n\n{}\n\n{}\n", invariant.id, invariant.holds, invariant.explanation())
}

fn about_excuse(excuse: Excuse) -> String {
    let ids = Vec::from_iter(excuse.invariants().map(|invariant| invariant.id)).join(", ");
    format!("{} of {ids}: {}", if excuse.is_quirk() { "Quirk" } else { "Excuse" }, excuse.sentence())
}

fn of_fault(fault: &Fault) -> String {
    let (name, about, trips) = (fault.name(), fault.about(), fault.trips());
    let (any, area) = (if trips.ends_with('.') { "*" } else { "" }, fault.area());
    let command = format!("schedcheck fuzz --target reference:{name} --focus {area}");
    format!("{name}\n\n{about}\n\nIt trips `{trips}{any}`. To see it: {command}\n")
}

/// Prints all that has this name. `plan`, `plan.` and `plan.*` name a family of invariants.
/// What is no name may be a message of Slurm's log.
pub fn explain(id: &str) -> Result<ExitCode, InputError> {
    let family = id.trim_end_matches(['.', '*']);
    let is_named =
        |invariant: &&Invariant| invariant.id == id || invariant.id.split('.').next() == Some(family);
    let invariants = INVARIANTS.iter().filter(is_named).map(of_invariant);
    let faults = Fault::ALL.iter().filter(|fault| fault.name() == id).map(of_fault);
    let files = SUITE.iter().filter(|(source, _)| *source == id || source.rsplit('/').next() == Some(id));
    let mut texts: Vec<String> = invariants
        .chain(Excuse::named(id).map(|excuse| format!("{excuse}\n\n{}\n", about_excuse(excuse))))
        .chain(faults)
        .chain(files.map(|(_, text)| text.to_string()))
        .chain(super::known::explained(id))
        .collect();
    if texts.is_empty() {
        texts.extend(super::known::logging(id));
    }
    if texts.is_empty() {
        let cause = "no invariant, excuse, planted fault, built-in scenario, known file or known fault has this name, and no known fault logs it; see `schedcheck list`";
        return Err(InputError::new(Path::new(id), cause));
    }
    say(&texts.join("\n"));
    Ok(ExitCode::SUCCESS)
}
