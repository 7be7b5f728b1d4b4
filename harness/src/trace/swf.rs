//! The Standard Workload Format: comments after `;`, and a row of 18 numbers for each job.

use std::collections::BTreeMap;

use schedcheck_reports::Oddity;

use super::Trace;
use super::rows::{Row, Rows};

/// The fields up to the requested time, which is the last that a job needs.
const NEEDED: usize = 9;
const STATUS: usize = 10;

/// The rows of a job that was stopped and resumed, added up.
#[derive(Default)]
struct Parts {
    sum: Row<'static>,
    rows: u64,
    /// Its last part has come, so any more are of a copy of the file.
    is_whole: bool,
}

#[derive(Default)]
pub(super) struct Swf {
    rows: Rows,
    /// By id.
    parts: BTreeMap<String, Parts>,
    max_procs: Option<u32>,
    max_nodes: Option<u32>,
    /// How many fields the first row had.
    width: Option<usize>,
}

/// Absent where the format says that a value is unknown, as it does with -1.
fn value(field: &str, what: &str) -> Result<Option<u64>, String> {
    if let Ok(whole) = field.parse::<i64>() {
        return Ok(whole.try_into().ok());
    }
    match field.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok((number >= 0.0).then(|| number.ceil() as u64)),
        _ => Err(format!("the {what} `{field}` is no number")),
    }
}

impl Parts {
    fn add(&mut self, part: &Row, is_last: bool) {
        self.rows += 1;
        if !self.is_whole {
            let sum = &mut self.sum;
            sum.submit = sum.submit.into_iter().chain(part.submit).min();
            sum.runtime = sum.runtime.saturating_add(part.runtime);
            (sum.limit, sum.processors) = (sum.limit.max(part.limit), sum.processors.max(part.processors));
            self.is_whole = is_last;
        }
    }
}

impl Swf {
    /// Returns false for a line above the first row that is neither a comment nor a row.
    pub fn take(&mut self, line: &str) -> Result<bool, String> {
        let line = line.trim_start();
        if let Some(comment) = line.strip_prefix([';', '#']) {
            return self.comment(comment).map(|()| true);
        }
        let (mut fields, mut count) = ([""; STATUS + 1], 0);
        for field in line.split_ascii_whitespace().take_while(|field| !field.starts_with(';')) {
            fields.get_mut(count).into_iter().for_each(|place| *place = field);
            count += 1;
        }
        let numbers = || fields.iter().filter(|field| value(field, "").is_ok()).count();
        match self.width {
            _ if count == 0 => return Ok(true),
            None if numbers() <= NEEDED / 2 || line.contains('|') => return Ok(false),
            None if count < NEEDED => return Err(format!("a row has 18 fields, and this has only {count}")),
            Some(width) if count != width => {
                return Err(format!("the rows above have {width} fields, and this has {count}"));
            }
            _ => self.width = Some(count),
        }
        let [id, submit, _, runtime, allocated, _, _, requested, limit, _, status] = fields;
        if !id.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(format!("the job number `{id}` is no count"));
        }
        let processors = match value(requested, "requested processor count")? {
            None | Some(0) => value(allocated, "allocated processor count")?,
            requested => requested,
        };
        let row = Row {
            id,
            submit: value(submit, "submit time")?,
            runtime: value(runtime, "run time")?.unwrap_or(0),
            limit: value(limit, "requested time")?.unwrap_or(0),
            processors: processors.unwrap_or(0),
            ..Row::default()
        };
        // Only a job's first row has its submit time.
        if matches!(status, "2" | "3" | "4") || (row.submit.is_none() && self.parts.contains_key(id)) {
            self.parts.entry(id.into()).or_default().add(&row, status != "2");
            return Ok(true);
        }
        self.rows.add(row).map(|()| true)
    }

    fn comment(&mut self, comment: &str) -> Result<(), String> {
        let Some((key, text)) = comment.split_once(':') else { return Ok(()) };
        let size = match key.trim() {
            key if key.eq_ignore_ascii_case("MaxProcs") => &mut self.max_procs,
            key if key.eq_ignore_ascii_case("MaxNodes") => &mut self.max_nodes,
            _ => return Ok(()),
        };
        // The sizes of partitions may follow in brackets.
        let total = text.split(['(', ';']).next().unwrap_or_default().trim();
        let count = value(total, "size of the machine")?.filter(|count| *count > 0);
        *size = count.map(|count| count.try_into().unwrap_or(u32::MAX)).max(*size);
        Ok(())
    }

    /// Absent if there was no row.
    pub fn finish(mut self) -> Option<Result<Trace, String>> {
        self.width?;
        for (id, Parts { sum, rows, .. }) in &self.parts {
            match self.rows.add_missing(Row { id, details: None, ..*sum }) {
                Ok(is_new) => {
                    self.rows.oddities.add(if is_new { Oddity::Joined } else { Oddity::Part }, *rows)
                }
                Err(cause) => return Some(Err(format!("in the parts of job {id}: {cause}"))),
            }
        }
        Some(Ok(self.rows.finish(self.max_procs.or(self.max_nodes))))
    }
}
