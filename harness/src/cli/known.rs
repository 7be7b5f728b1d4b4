//! `--known auto`, and what `list` and `explain` say of the catalogue.

use std::io::{self, Write};

use schedcheck::Known;
use schedcheck::catalogue::{KnownFault, View, faults_that_log};
use schedcheck_models::{Capabilities, Target, printable};

/// With `auto`, asks the target what it is. The run itself reports one that cannot say.
pub fn for_target(known: Known, new_target: impl Fn() -> Box<dyn Target>) -> Known {
    if !known.is_auto() {
        return known;
    }
    let declared = new_target().describe().unwrap_or_default();
    say_choice(&declared);
    known.for_target(&declared)
}

pub fn say_choice(declared: &Capabilities) {
    let target = match declared.name.as_str() {
        "" => "a target that has not said what it is".into(),
        name => printable(format!("{name} {}", declared.version).trim()),
    };
    let names: Vec<String> = View::of_target(declared).into_iter().map(View::name).collect();
    let choice = match names.join(", ").as_str() {
        "" => format!("accepts nothing, as no built-in known file is for {target}"),
        names => format!("is {names} for {target}"),
    };
    writeln!(io::stderr(), "--known auto {choice}").ok();
}

pub fn rows() -> Vec<(String, String)> {
    View::all().map(|view| (view.name(), view.about())).collect()
}

/// The built-in known file or the catalogued fault of this name.
pub fn explained(name: &str) -> Option<String> {
    let fault = || KnownFault::named(name).map(|fault| format!("{name}\n\n{fault}"));
    View::named(name).map(View::text).or_else(fault)
}

/// The catalogued faults at which Slurm logs this message.
pub fn logging(message: &str) -> Option<String> {
    let faults = faults_that_log(message);
    let listed = faults.iter().map(|KnownFault { name, title, severity, releases, .. }| {
        format!("{name} ({severity}; {releases})\n  {title}.\n")
    });
    let (count, listed) =
        (schedcheck_reports::counted(faults.len(), "catalogued fault"), String::from_iter(listed));
    let more = "`schedcheck explain NAME` has the cause and the steps. Another fault may log the same.";
    (!faults.is_empty()).then(|| format!("Slurm logs this at {count}:\n\n{listed}\n{more}\n"))
}
