//! What a run writes for people and for CI, as the programs that read each format see it.

mod browser;
mod formats;
mod history;
mod hostile;
mod page;
mod resources;
mod triage;

use std::process::Command;

use super::Desk;

const SCHEMA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/report.schema.json");

impl Desk {
    /// The value of an XPath expression in the JUnit file, which must be well formed.
    fn junit(&self, path: &str) -> String {
        let value = format!("string({path})");
        self.exits(0, Command::new("xmllint").args(["--xpath", &value, "schedcheck-out/junit.xml"]))
            .trim_end()
            .into()
    }

    /// The summary as a job's page would render it, with any raw HTML let through.
    fn summary_html(&self) -> String {
        let options = ["--unsafe", "-e", "table", "-e", "autolink", "schedcheck-out/summary.md"];
        self.exits(0, Command::new("cmark-gfm").args(options))
    }

    /// Exits with 0 for a valid report, and with 1 for another.
    #[track_caller]
    fn validate(&self, code: i32, reports: &[&str]) {
        let instances = reports.iter().flat_map(|report| ["--instance", report]);
        self.exits(code, Command::new("jsonschema").args(instances).arg(SCHEMA));
    }
}
