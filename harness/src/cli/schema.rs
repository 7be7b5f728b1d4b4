//! `schema`: prints a JSON Schema.

use std::process::ExitCode;

use clap::ValueEnum;
use schedcheck::{protocol, schema};
use schedcheck_reports::ReportFile;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// One line of the protocol
    Protocol,
    /// report.json
    Report,
}

pub fn print(format: Format) -> ExitCode {
    super::say(&match format {
        Format::Protocol => protocol::schema(),
        Format::Report => schema::of::<ReportFile>(),
    });
    ExitCode::SUCCESS
}
