//! `schema`: prints a JSON Schema.

use std::process::ExitCode;

use clap::ValueEnum;
use schedcheck::{protocol, scenario, schema};
use schedcheck_reports::ReportFile;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// One line of the protocol
    Protocol,
    /// report.json
    Report,
    /// A scenario file, for an editor
    Scenario,
}

pub fn print(format: Format) -> ExitCode {
    super::say(&match format {
        Format::Protocol => protocol::schema(),
        Format::Report => schema::of::<ReportFile>(),
        Format::Scenario => scenario::schema(),
    });
    ExitCode::SUCCESS
}
