//! scontrol rounds a request for more than a tebibyte. squeue can print it whole.

use std::collections::HashMap;

use super::Live;
use crate::read::Record;
use crate::{Outcome, failed};

const KEYS: [&str; 2] = ["MinMemoryNode", "MinMemoryCPU"];

/// The number of the job that a line shows, and the key and value of its memory, if that may be rounded.
fn rounded(line: &str) -> Option<(&str, &str, &str)> {
    let record = Record::new(line);
    let (key, memory) = KEYS.into_iter().find_map(|key| Some((key, record.optional(key)?)))?;
    let is_rounded = memory.contains('.') && memory.ends_with(['T', 'P']);
    is_rounded.then_some((record.optional("JobId")?, key, memory))
}

impl Live {
    pub(super) fn unround(&mut self, shown: String) -> Outcome<String> {
        let may_be_rounded =
            |after: &str| after.split(' ').next().is_some_and(|value| value.ends_with(['T', 'P']));
        if !KEYS.iter().any(|key| shown.split(key).skip(1).any(may_be_rounded)) {
            return Ok(shown);
        }
        let options = ["--all", "--array", "--states=all", "--noheader", "--noconvert", "--format=%A %m"];
        let printed = self.machine.run(self.install.command("squeue").args(options), None, "")?;
        let exact: HashMap<_, _> = printed.stdout.lines().filter_map(|line| line.split_once(' ')).collect();
        let mend = |line: &str| {
            let Some((job, key, memory)) = rounded(line) else { return Ok(line.to_string()) };
            let whole = exact
                .get(job)
                .ok_or(printed.stderr.trim())
                .map_err(failed("get a job's memory from squeue"))?;
            Ok(line.replace(&format!("{key}={memory}"), &format!("{key}={}M", whole.trim_end_matches('M'))))
        };
        shown.split_inclusive('\n').map(mend).collect()
    }
}
