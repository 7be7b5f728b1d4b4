//! `schema`: prints a JSON Schema.

use std::process::ExitCode;

use clap::ValueEnum;
use schedcheck::protocol;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// One line of the protocol
    Protocol,
}

pub fn print(format: Format) -> ExitCode {
    super::say(&match format {
        Format::Protocol => protocol::schema(),
    });
    ExitCode::SUCCESS
}
