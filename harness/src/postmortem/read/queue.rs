//! Snapshots of squeue. Of each job only what has changed is kept.

use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use schedcheck_models::{InputError, JobState, Name, Seconds};
use schedcheck_slurm::records::waits_for_nodes;
use schedcheck_slurm::site::tres_list;

use super::table::{Row, Table, time};
use super::{Progress, each_line};
use crate::postmortem::records::{Records, Sighting};
use crate::trace::lines::flaw;
use crate::trace::sacct::record::{NodeLists, Owner, Size, name_of, state_of};
use crate::trace::sacct::values::{count, is_missing};

const MOST_SIGHTINGS: usize = 5_000_000;
const STATE: [&str; 2] = ["state", "st"];
const UNDATED: &str =
    "this snapshot has no date; put the output of `date +%FT%T` above its header, or in the file's name";

#[rustfmt::skip]
const SHORT_STATES: [(&str, &str); 16] = [
    ("PD", "PENDING"), ("R", "RUNNING"), ("CG", "COMPLETING"), ("CF", "CONFIGURING"), ("S", "SUSPENDED"),
    ("CD", "COMPLETED"), ("CA", "CANCELLED"), ("F", "FAILED"), ("TO", "TIMEOUT"), ("NF", "NODE_FAIL"),
    ("PR", "PREEMPTED"), ("DL", "DEADLINE"), ("OOM", "OUT_OF_MEMORY"), ("SO", "STAGE_OUT"), ("RH", "REQUEUE_HOLD"),
    ("SE", "SPECIAL_EXIT"),
];

/// From the digits in a name such as `squeue-2024-01-31T0300.txt`, or from seconds since 1970.
fn date_in_name(file: &Path) -> Option<Seconds> {
    let name = file.file_name()?.to_str()?;
    let digits = String::from_iter(name.chars().filter(char::is_ascii_digit));
    let written = |digits: &str| time(&DateTime::strptime("%Y%m%d%H%M%S", digits).ok()?.to_string()).ok();
    match digits.len() {
        10 if digits.starts_with('1') && name.contains(&digits) => time(&digits).ok(),
        12 => written(&(digits + "00")),
        14 => written(&digits),
        _ => None,
    }
}

/// The zone is left out, as all files are read on the site's own clock.
fn date_in_line(line: &str) -> Option<Seconds> {
    let line = line.trim_start_matches(['#', ' ', '"']).trim_end_matches([',', ';', '|', '\t', ' ', '"']);
    let is_zone = |word: &&str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let words = || Vec::from_iter(line.split(' ').filter(|word| !is_zone(word))).join(" ");
    let is_iso = line.as_bytes().get(10) == Some(&b'T');
    let text = line.get(..19).filter(|_| is_iso).map_or_else(words, String::from);
    (line.len() < 40).then(|| time(&text).ok()).flatten().filter(|&time| time > Seconds::days(10_000))
}

fn sighting(row: &Row, time: Seconds, lists: &mut NodeLists) -> Result<Sighting, String> {
    let word = row.get(&STATE).unwrap_or("PENDING");
    let word = SHORT_STATES.iter().find(|(short, _)| *short == word).map_or(word, |(_, long)| long);
    let state = state_of(word)?;
    let both = row.text(&["nodelistreason"]);
    let (nodes, reason) = match both.strip_prefix('(') {
        Some(reason) => ("", reason.trim_end_matches(')')),
        None => (row.get(&["nodelist"]).unwrap_or(both), row.text(&["reason"])),
    };
    let number =
        |column: &'static str| count((row.text(&[column]).split('-').next().unwrap_or_default(), column));
    let narrow = |column| number(column).map(|own| u32::try_from(own).unwrap_or(0));
    let [user, account, qos, partition, reservation] =
        ["user", "account", "qos", "partition", "reservation"].map(|column| name_of(row.text(&[column])));
    let memory =
        tres_list(&format!("mem={}", row.text(&["minmemory"]))).and_then(|list| Some(list.first()?.1));
    let limit = row.text(&["timelimit"]);
    // It may be a fraction, as `%p` prints it.
    let priority = row.get(&["priority"]).filter(|own| !is_missing(own));
    let fraction = priority.and_then(|own| own.parse::<f64>().ok()).filter(|own| own.fract() != 0.0);
    let waits = state == JobState::Pending;
    Ok(Sighting {
        time,
        state: Some(state),
        is_configuring: word.eq_ignore_ascii_case("configuring"),
        owner: Owner { user, account, qos, partition, reservation },
        priority: match fraction {
            Some(part) => Some((part * f64::from(u32::MAX)).round() as u32),
            None => priority.map(|_| narrow("priority")).transpose()?,
        },
        submit: row.time(&["submittime"])?,
        start: row.time(&["starttime"])?,
        end: row.time(&["endtime"])?.filter(|_| !waits),
        limit: limit.eq_ignore_ascii_case("unlimited").then_some(Seconds::UNLIMITED).or(limit.parse().ok()),
        size: Size {
            nodes: narrow("nodes")?,
            cpus: narrow("cpus")?,
            gpus: 0,
            has_licenses: !row.text(&["licenses"]).is_empty(),
            // It is for a node or for a CPU, and so the least that the job has.
            mebibytes: memory.unwrap_or(0),
        },
        nodes: lists.get(nodes)?,
        planned: lists.get(if waits { row.text(&["schednodes"]) } else { "" })?,
        required: lists.get(row.text(&["reqnodes"]))?,
        reason: name_of(if waits { reason.split(',').next().unwrap_or_default() } else { "" }),
        waits_for_nodes: waits_for_nodes(reason),
    })
}

struct Reader<'a> {
    records: &'a mut Records,
    lists: &'a mut NodeLists,
    /// The jobs of the last snapshot, and of this one so far.
    before: Vec<usize>,
    listed: Vec<usize>,
    sightings: usize,
}

impl Reader<'_> {
    fn end_snapshot(&mut self) {
        let Some(&time) = self.records.snapshots.last() else { return };
        self.listed.sort_unstable();
        for &place in self.before.iter().filter(|own| self.listed.binary_search(own).is_err()) {
            self.records.jobs[place].sightings.push(Sighting { time, ..Sighting::default() });
        }
        self.before = std::mem::take(&mut self.listed);
    }

    fn add(&mut self, row: &Row, time: Seconds) -> Result<(), String> {
        let id = row.text(&["jobid"]);
        let (own, are_waiting_tasks) = id.split_once("_[").map_or((id, false), |(array, _)| (array, true));
        if own.is_empty() || !own.bytes().all(|byte| byte.is_ascii_digit() || b"_+".contains(&byte)) {
            return Err(format!("`{id}` is no job id"));
        }
        let mut seen = sighting(row, time, self.lists)?;
        let place = self.records.place_of(Name::new(&format!("j{own}")));
        let number =
            row.last("jobid").parse().ok().filter(|_| !are_waiting_tasks && own.contains(['_', '+']));
        self.records.numbers.extend(number.map(|number: u32| (number, place)));
        self.records.lists_runs |= seen.state != Some(JobState::Pending) || row.get(&["endtime"]).is_some();
        self.listed.push(place);
        let sightings = &mut self.records.jobs[place].sightings;
        if let Some(last) = sightings.last() {
            // A job of several partitions may have a row for each.
            seen.time = last.time;
            if *last == seen || last.time == time {
                return Ok(());
            }
        }
        sightings.push(Sighting { time, ..seen });
        self.sightings += 1;
        if self.sightings > MOST_SIGHTINGS {
            return Err(format!(
                "the snapshots hold more than {MOST_SIGHTINGS} changes; give those of fewer days"
            ));
        }
        Ok(())
    }

    fn read(&mut self, file: &Path, progress: Progress) -> Result<(), InputError> {
        // The time is absent for a snapshot that an earlier file has had.
        let (mut date, mut table, mut has_any) =
            (date_in_name(file), None::<(Table, Option<Seconds>)>, false);
        each_line(file, progress, |number, line| {
            let text = &*String::from_utf8_lossy(line);
            let is_row = text.trim_start_matches([' ', '"']).starts_with(|c: char| c.is_ascii_digit())
                && text.len() >= 40;
            if let Some(time) = (!is_row).then(|| date_in_line(text)).flatten() {
                (date, table, has_any) = (Some(time), None, true);
            } else if let Some(header) = (!is_row).then(|| header(text)).flatten() {
                let time = date.take().ok_or(UNDATED.to_string()).map_err(flaw(number, line))?;
                let is_new = self.records.snapshots.last().is_none_or(|&last| last < time);
                if is_new {
                    self.end_snapshot();
                    self.records.snapshots.push(time);
                }
                (table, has_any) = (Some((header, is_new.then_some(time))), true);
            } else if let Some(version) =
                text.strip_prefix("slurm").and_then(|rest| rest.split_whitespace().last())
            {
                self.records
                    .note_version(date.unwrap_or_default(), version.trim_end_matches([',', ';', '"']));
            } else if let Some((table, Some(time))) =
                table.as_mut().filter(|_| !text.starts_with('#') && !text.starts_with("squeue:"))
            {
                let added = table.row(text).and_then(|row| row.map_or(Ok(()), |row| self.add(&row, *time)));
                added.map_err(flaw(number, line))?;
            }
            Ok(true)
        })?;
        // While the controller is down, cron leaves a file with a date at most.
        let is_empty = || file.metadata().is_ok_and(|own| own.len() == 0);
        if has_any || is_empty() {
            Ok(())
        } else {
            Err(InputError::new(file, "it has no header of squeue, with JOBID"))
        }
    }
}

fn header(line: &str) -> Option<Table> {
    Table::of_header(line, &["jobid", "job id", "job_id"], &["state", "st", "starttime"])
        .filter(|_| !line.contains("squeue "))
}

fn first_date(file: &Path) -> Result<Option<Seconds>, InputError> {
    let mut date = None;
    each_line(file, &|_| {}, |number, line| {
        date = date_in_line(&String::from_utf8_lossy(line));
        Ok(date.is_none() && number < 10)
    })?;
    Ok(date.or(date_in_name(file)))
}

pub(super) fn read(
    files: &[PathBuf],
    records: &mut Records,
    lists: &mut NodeLists,
    progress: Progress,
) -> Result<(), InputError> {
    let mut dated =
        files.iter().map(|file| Ok((first_date(file)?, file))).collect::<Result<Vec<_>, InputError>>()?;
    dated.sort();
    let mut reader = Reader { records, lists, before: Vec::new(), listed: Vec::new(), sightings: 0 };
    dated.into_iter().try_for_each(|(_, file)| reader.read(file, progress))?;
    reader.end_snapshot();
    Ok(())
}
