//! The lines that are exchanged. Each call gets exactly one answer.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use crate::{
    Action, Audit, Books, Capabilities, Cluster, Hostlist, Observation, Promises, Reply, Seconds, TargetError,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

/// Room for a snapshot of some hundred thousand nodes and jobs.
pub const MAX_LINE_BYTES: usize = 256 << 20;

/// A short line can spell many node names, each of which takes memory.
pub const MAX_LINE_NAMES: u64 = 20_000_000;

/// What schedcheck writes to an adapter.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one call at a time")]
pub enum Call<'a> {
    Describe { protocol: u32 },
    Start { protocol: u32, cluster: Cow<'a, Cluster> },
    Step { at: Seconds, actions: Cow<'a, [Action]> },
    Audit(Cow<'a, Audit>),
    Inspect {},
    Race { at: Seconds, actions: Cow<'a, [Action]> },
    Logs {},
    Visit {},
}

/// What an adapter writes back.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one answer at a time")]
pub enum Answer {
    Described { protocol: u32, capabilities: Capabilities },
    Started { promises: Promises, observation: Observation },
    Stepped { replies: Vec<Reply>, observation: Observation },
    Audited(Books),
    Inspected(Vec<crate::Sheet>),
    Logged(crate::Logged),
    Visited(crate::Entrance),
    Error(TargetError),
}

impl Answer {
    pub fn key(&self) -> &'static str {
        match self {
            Answer::Described { .. } => "described",
            Answer::Started { .. } => "started",
            Answer::Stepped { .. } => "stepped",
            Answer::Audited(_) => "audited",
            Answer::Inspected(_) => "inspected",
            Answer::Logged(_) => "logged",
            Answer::Visited(_) => "visited",
            Answer::Error(_) => "error",
        }
    }
}

/// One line of schedcheck's protocol, in either direction.
#[derive(JsonSchema)]
#[schemars(untagged, title = "schedcheck protocol")]
#[expect(dead_code, clippy::large_enum_variant, reason = "it is only described")]
enum Line {
    Call(Call<'static>),
    Answer(Answer),
}

/// The JSON Schema of a line.
pub fn schema() -> String {
    crate::schema::of::<Line>()
}

/// The version that a `described` line names, whatever else that version puts in it.
pub fn version_in(line: &[u8]) -> Option<u64> {
    decode::<serde_json::Value>(line).ok()?.pointer("/described/protocol")?.as_u64()
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// The next line that is not blank, or `None` at the end of the input.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    loop {
        let (start, room) = (line.len(), MAX_LINE_BYTES + 1 - line.len());
        if input.by_ref().take(room as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        } else if line.len() > MAX_LINE_BYTES {
            let cause =
                format!("a line is longer than {} MiB: `{}`", MAX_LINE_BYTES >> 20, excerpt(&line, 0));
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        } else if !line[start..].trim_ascii().is_empty() {
            return Ok(Some(line));
        }
    }
}

/// The error quotes the line around the fault, and names the likely mistake.
pub fn decode<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    Hostlist::within_total(MAX_LINE_NAMES, || serde_json::from_slice(line)).map_err(|error| {
        let mistake = if !line.starts_with(b"{") {
            "Each line must be a JSON object; anything else belongs on standard error"
        } else if error.is_eof() {
            "A message must be on one line, so do not indent it"
        } else if error.is_syntax() && line.starts_with(b"{'") {
            "JSON needs double quotes; use a JSON library to write it"
        } else if error.is_syntax() {
            "A line must hold exactly one JSON object"
        } else {
            "Compare its keys and values with docs/protocol.md and `schedcheck schema protocol`"
        };
        // The library's message holds the faulty value, however long that is.
        let cause: String = printable(error.to_string().as_bytes()).chars().take(600).collect();
        format!("`{}`: {cause}. {mistake}", excerpt(line, error.column()))
    })
}

/// At most 200 bytes, from a little before the column.
pub fn excerpt(line: &[u8], column: usize) -> String {
    let line = line.trim_ascii();
    let start = column.min(line.len()).saturating_sub(120);
    let end = line.len().min(start + 200);
    let dots = |cut: bool| if cut { "..." } else { "" };
    format!("{}{}{}", dots(start > 0), printable(&line[start..end]), dots(end < line.len()))
}

/// Another program's bytes as text that cannot steer a terminal.
pub fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(|c: char| c.is_control() && c != '\n', " ")
}
