//! The output of `sacct --parsable2`: a header, and a row for each job and each of its steps.

use schedcheck_models::Seconds;
use schedcheck_reports::Oddity;

use super::Trace;
use super::date::{self, Order, Unread};
use super::rows::{Row, Rows};

const COMMAND: &str = "sacct --parsable2 --allusers --format JobID,Submit,Elapsed,Timelimit,NCPUS";
const DELIMITERS: [char; 4] = ['|', '\t', ';', ','];
/// sacct does not escape its delimiter in these.
const FREE_TEXT: &[&str] = &[
    "jobname",
    "comment",
    "admincomment",
    "systemcomment",
    "constraints",
    "workdir",
    "submitline",
    "extra",
    "licenses",
];

/// A column's place, and its name in lower case.
type Column = (usize, &'static str);

struct Columns {
    id: Column,
    submit: Column,
    /// How long the job ran, or else when it started.
    run: Column,
    end: Option<Column>,
    limit: Option<Column>,
    size: Column,
}

pub(super) struct Sacct {
    header: String,
    delimiter: char,
    width: usize,
    /// The first and the last column of free text.
    free: Option<(usize, usize)>,
    columns: Columns,
    /// One, or two for as long as the dates could have either the day or the month first.
    readings: Vec<(Option<Order>, Rows)>,
}

/// Spreadsheets put quotes around a field that holds their delimiter. sacct never does.
fn split(line: &str, delimiter: char) -> Vec<&str> {
    let mut is_quoted = false;
    let fields = line.split(|c| {
        is_quoted ^= c == '"' && delimiter != '|';
        c == delimiter && !is_quoted
    });
    fields.map(|field| field.trim().trim_matches('"')).collect()
}

fn is_missing(text: &str) -> bool {
    let words = ["", "unknown", "none", "n/a", "unlimited", "infinite", "partition_limit", "invalid"];
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn count(text: &str, column: &str) -> Result<u64, String> {
    let (digits, scale) = text.strip_suffix(['K', 'k']).map_or((text, 1), |digits| (digits, 1024));
    match digits.parse::<u64>() {
        _ if is_missing(text) => Ok(0),
        Ok(count) => Ok(count.saturating_mul(scale)),
        Err(_) if scale > 1 => Err(format!("`{text}` in {column} is rounded; run sacct with --noconvert")),
        Err(_) if text.ends_with(".000") => {
            Err(format!("`{text}` in {column} may have a point between thousands; write only digits"))
        }
        // Spreadsheets write 4 as 4.0.
        Err(_) => match text.parse::<f64>() {
            Ok(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count as u64),
            _ => Err(format!("`{text}` in {column} is no whole number")),
        },
    }
}

fn length(text: &str, column: &str) -> Result<u64, String> {
    let read = match column {
        _ if is_missing(text) => return Ok(0),
        "elapsedraw" => return count(text, column),
        "timelimitraw" => return count(text, column).map(|minutes| Seconds::minutes(minutes).0),
        "timelimit" => Seconds::parse_limit(text),
        _ => text.parse(),
    };
    read.map(|length| length.0).map_err(|error| format!("in {column}: {error}"))
}

impl Sacct {
    /// Absent if the line is a title.
    pub fn with_header(line: &str) -> Result<Option<Sacct>, String> {
        let lower = line.to_ascii_lowercase();
        let joined = lower.replace([' ', '_'], "");
        let is_id = |name: &str| matches!(name, "jobid" | "jobidraw");
        let parts = |delimiter: &char| {
            let names = split(&joined, *delimiter);
            names.len() > 1 && names.into_iter().any(is_id)
        };
        // A title may be the command itself, with its list of columns.
        let Some(delimiter) = DELIMITERS.into_iter().find(parts).filter(|_| !lower.contains("sacct ")) else {
            return match lower.split_whitespace().next() {
                Some(first) if is_id(first) && lower.split_whitespace().any(|name| name == "elapsed") => {
                    Err(format!("sacct cuts values short in this layout; save the output of `{COMMAND}`"))
                }
                _ if split(line, '|').iter().filter(|field| !field.is_empty()).count() > 3 => {
                    Err(format!("this is no header with a JobID column; save all the output of `{COMMAND}`"))
                }
                _ => Ok(None),
            };
        };
        let names = split(&joined, delimiter);
        let find = |wanted: &[&'static str]| {
            wanted.iter().find_map(|&wanted| Some((names.iter().position(|name| *name == wanted)?, wanted)))
        };
        let need = |found: Option<Column>, what: &str| {
            found.ok_or_else(|| format!("there is no {what} column; save the output of `{COMMAND}`"))
        };
        let elapsed = find(&["elapsedraw", "elapsed"]);
        let end = find(&["end"]).filter(|_| elapsed.is_none());
        let columns = Columns {
            id: need(find(&["jobid", "jobidraw"]), "JobID")?,
            submit: need(find(&["submit"]), "Submit")?,
            run: need(elapsed.or(end.and(find(&["start"]))), "Elapsed")?,
            end,
            limit: find(&["timelimitraw", "timelimit"]),
            size: need(find(&["ncpus", "alloccpus", "reqcpus"]), "NCPUS")?,
        };
        let is_free = |name: &&str| FREE_TEXT.contains(name);
        Ok(Some(Sacct {
            header: line.into(),
            delimiter,
            width: names.len(),
            free: names.iter().position(is_free).zip(names.iter().rposition(is_free)),
            columns,
            readings: vec![(None, Rows::default())],
        }))
    }

    pub fn take(&mut self, line: &str) -> Result<(), String> {
        let mut fields = split(line, self.delimiter);
        // Several exports may have been joined.
        if fields.iter().all(|field| field.is_empty()) || line == self.header || line.starts_with('#') {
            return Ok(());
        }
        self.align(&mut fields)?;
        self.add(&fields)
    }

    /// Takes out what delimiters in free text have added to a row.
    fn align(&self, fields: &mut Vec<&str>) -> Result<(), String> {
        let Columns { id, submit, run, end, limit, size } = self.columns;
        let mut needed = [id, submit, run, size].into_iter().chain(end).chain(limit);
        let miscount = || format!("the header has {} fields, and this row has {}", self.width, fields.len());
        match (fields.len().checked_sub(self.width), self.free) {
            (Some(0), _) => Ok(()),
            (None, _) | (_, None) => Err(miscount()),
            (_, Some((first, last))) if needed.any(|(place, _)| first < place && place < last) => {
                let delimiter = self.delimiter.escape_default();
                Err(format!("{}; more than one could hold a `{delimiter}`, so use `{COMMAND}`", miscount()))
            }
            (Some(extra), Some((first, _))) => {
                fields.drain(first..first + extra);
                Ok(())
            }
        }
    }

    /// Adds a row to each reading, and drops one that cannot take it.
    fn add(&mut self, fields: &[&str]) -> Result<(), String> {
        for place in (0..self.readings.len()).rev() {
            let (order, rows) = &mut self.readings[place];
            match self.columns.read(fields, *order, rows) {
                Ok(()) => {}
                Err(Unread::NeedsOrder) => {
                    let orders = [Order::DayFirst, Order::MonthFirst];
                    self.readings = orders.map(|order| (Some(order), rows.clone())).into();
                    return self.add(fields);
                }
                Err(Unread::Wrong(cause)) if self.readings.len() == 1 => return Err(cause),
                Err(Unread::Wrong(_)) => drop(self.readings.remove(place)),
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Trace, String> {
        let mut traces = self.readings.into_iter().map(|(_, rows)| rows.finish(None));
        let trace = traces.next().unwrap_or_default();
        if traces.any(|other| other != trace) {
            let cure = "run sacct with SLURM_TIME_FORMAT=standard";
            return Err(format!("every date could have either the day or the month first; {cure}"));
        }
        Ok(trace)
    }
}

impl Columns {
    fn read(&self, fields: &[&str], order: Option<Order>, rows: &mut Rows) -> Result<(), Unread> {
        let id = fields[self.id.0];
        let is_of_id = |c: char| c.is_ascii_digit() || "_+-[]%,:".contains(c);
        let (job, step) = id.split_once('.').map_or((id, None), |(job, step)| (job, Some(step)));
        if !job.starts_with(|c: char| c.is_ascii_digit()) || step.is_none() && !job.chars().all(is_of_id) {
            return Err(format!("`{id}` is no job id").into());
        } else if step.is_some() {
            rows.oddities.add(Oddity::Part, 1);
            return Ok(());
        }
        let time = |(place, _): Column| {
            (!is_missing(fields[place])).then(|| date::seconds(fields[place], order)).transpose()
        };
        let runtime = match self.end {
            Some(end) => time(self.run)?.zip(time(end)?).map_or(0, |(start, end)| end.saturating_sub(start)),
            None => length(fields[self.run.0], self.run.1)?,
        };
        Ok(rows.add(Row {
            id,
            submit: time(self.submit)?,
            runtime,
            limit: self.limit.map_or(Ok(0), |(place, name)| length(fields[place], name))?,
            processors: count(fields[self.size.0], self.size.1)?,
        })?)
    }
}
