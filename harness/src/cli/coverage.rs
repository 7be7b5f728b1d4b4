//! `fuzz --coverage`: measures a campaign on an instrumented Slurm.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use schedcheck::InputError;
use schedcheck_reports::{Coverage, FileCoverage, Report};
use schedcheck_slurm::coverage::{Counted, Meter, VARIABLE};

/// Where every adapter of this process has its daemons leave their marks.
static MARKS: OnceLock<PathBuf> = OnceLock::new();

pub fn environment() -> Option<(&'static str, &'static Path)> {
    MARKS.get().map(|folder| (VARIABLE, folder.as_path()))
}

/// `prefix` is absent unless the target is `slurm:DIR`.
pub fn begin(prefix: Option<&Path>) -> Result<Meter, InputError> {
    let needs = "it needs --target slurm:DIR, with the prefix of an instrumented build; see docs/coverage.md";
    let prefix = prefix.ok_or_else(|| InputError::new(Path::new("--coverage"), needs))?;
    let meter = Meter::new(prefix, &std::env::temp_dir());
    let meter = meter.map_err(|cause| InputError::new(prefix, format!("{cause}; see docs/coverage.md")))?;
    MARKS.get_or_init(|| meter.folder().into());
    Ok(meter)
}

/// A run that was asked for a figure and has none is inconclusive.
pub fn add_to(report: &mut Report, meter: &Meter) {
    let file = |Counted { module, file, blocks, ran }| FileCoverage { module, file, blocks, ran };
    match meter.count() {
        Ok(counts) => report.coverage = Some(Coverage::of(counts.into_iter().map(file).collect())),
        Err(cause) => report.problems.push(format!("there is no coverage: {cause}")),
    }
    report.verdict = report.judge();
}
