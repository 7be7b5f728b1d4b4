//! Makes jobs of rows, with what earlier rows have shown of how the file spells its values.

use schedcheck_reports::Oddity;

use super::columns::{Cells, Role};
use super::date::{Dates, Order, Unread};
use super::id::Id;
use super::record::{Records, Times};
use super::values::{count, has_two_parts, is_missing, length};
use super::{Wanted, detail};
use crate::trace::rows::{Row, Rows};

const HOUR: u64 = 3600;

/// Called only for a row that is kept, so that no other row's columns can be at fault.
pub(super) type ReadTexts<'a> = &'a dyn Fn() -> Result<Vec<Option<String>>, String>;

#[derive(Clone, Default)]
pub(super) struct Reading {
    pub rows: Rows,
    pub records: Records,
    dates: Dates,
    /// Whether `1:30` is hours and minutes, once Start and End have shown that.
    has_hours_first: Option<bool>,
    /// The id of the last job, and whether it filled the column that steps leave empty.
    last_job: (String, bool),
}

impl Reading {
    pub fn with_order(&self, order: Order) -> Reading {
        let mut reading = self.clone();
        reading.dates.order = Some(order);
        reading
    }

    /// Tells apart what the padded table and spreadsheets blur.
    fn id<'a>(&self, cells: &Cells<'a>) -> Result<Id<'a>, String> {
        let text = cells.text(Role::Id);
        let is_filled = cells.get(Role::OfJobsOnly).map(|(text, _)| !text.is_empty());
        let (last, last_was_filled) = (self.last_job.0.as_str(), self.last_job.1);
        Ok(match (Id::parse(text)?, is_filled) {
            // As numbers, the step 7.0 and the job 7 are the same.
            (Id::Job(job), Some(false)) if job == last && last_was_filled => Id::Step(job),
            (Id::Step(job), Some(true)) if job != last && &text[job.len()..] == ".0" => Id::Job(job),
            (Id::Cut, _) if let Ok(raw @ (Id::Job(_) | Id::Step(_))) = Id::parse(cells.text(Role::RawId)) => {
                raw
            }
            (Id::Cut, Some(false)) => Id::Step(text),
            (Id::Cut, None) => {
                return Err(format!(
                    "`{text}` is cut short, and may be a job or a step; run sacct with JobID%30"
                ));
            }
            (id, _) => id,
        })
    }

    fn time(&mut self, cells: &Cells, role: Role) -> Result<Option<u64>, Unread> {
        Some(cells.text(role))
            .filter(|text| !is_missing(text))
            .map(|text| self.dates.seconds(text))
            .transpose()
    }

    /// `span` is from Start to End.
    fn elapsed(&mut self, cells: &Cells, span: Option<u64>) -> Result<u64, String> {
        let Some(cell @ (text, _)) = cells.get(Role::Elapsed) else { return Ok(span.unwrap_or(0)) };
        let seconds = length(cell)?;
        if seconds == 0 || !has_two_parts(text) {
            return Ok(seconds);
        }
        // The dates may have lost their seconds too.
        let agrees = |elapsed: u64| span.is_some_and(|span| span.abs_diff(elapsed) <= 60);
        if agrees(seconds) != agrees(seconds * 60) {
            self.has_hours_first.get_or_insert(agrees(seconds * 60));
        }
        match self.has_hours_first {
            Some(has_hours_first) => Ok(if has_hours_first { seconds * 60 } else { seconds }),
            None if span == Some(seconds * 60) => Ok(seconds * 60),
            None => Err(format!(
                "`{text}` in elapsed could be hours and minutes, or minutes and seconds, and no Start and End \
                 tell which; save it as 01:30:00, or use ElapsedRaw"
            )),
        }
    }

    fn limit(&self, cells: &Cells, runtime: u64) -> Result<u64, String> {
        let Some(cell @ (text, _)) = cells.get(Role::Limit) else { return Ok(0) };
        let seconds = length(cell)?;
        match self.has_hours_first {
            _ if !has_two_parts(text) => Ok(seconds),
            Some(true) => Ok(seconds * 60),
            None if has_two_parts(cells.text(Role::Elapsed)) => Ok(seconds * 60),
            None if runtime > 0 && !cells.text(Role::Elapsed).contains(':') => Err(format!(
                "`{text}` in timelimit could be hours and minutes, or minutes and seconds; save it as 01:30:00, \
                 or use TimelimitRaw"
            )),
            _ => Ok(seconds),
        }
    }

    /// Changes nothing that is counted, unless it succeeds.
    pub fn add(&mut self, cells: &Cells, wanted: Wanted, texts: ReadTexts) -> Result<(), Unread> {
        let id = self.id(cells)?;
        if id.is_step() {
            self.rows.oddities.add(Oddity::Part, 1);
            return Ok(());
        }
        let (submit, eligible) = (self.time(cells, Role::Submit)?, self.time(cells, Role::Eligible)?);
        let (start, end) = (self.time(cells, Role::Start)?, self.time(cells, Role::End)?);
        // Local time repeats an hour when summer time ends.
        let is_set_back = start.zip(end).is_some_and(|(start, end)| end < start && start < end + HOUR);
        let span = start
            .zip(end)
            .map(|(start, end)| (end + if is_set_back { HOUR } else { 0 }).saturating_sub(start));
        let runtime = self.elapsed(cells, span)?;
        if wanted == Wanted::Records {
            let times =
                Times { submit, eligible, start, end, elapsed: runtime, limit: self.limit(cells, runtime)? };
            self.records.add(id, cells, times, texts()?)?;
            self.note_job(if let Id::Job(job) = id { job } else { "" }, cells);
            return Ok(());
        }
        let name = match id {
            Id::Waiting(tasks) if runtime == 0 => {
                self.rows.oddities.add(Oddity::NoRunTime, tasks);
                return Ok(());
            }
            Id::Waiting(_) => {
                let text = cells.text(Role::Id);
                return Err(
                    format!("`{text}` has a run time, but sacct gives each task that ran a row").into()
                );
            }
            Id::Job(job) => job,
            _ => cells.text(Role::Id),
        };
        let is_later = |time: &u64| Some(*time) > submit && start.is_none_or(|start| *time <= start);
        self.rows.add(Row {
            id: name,
            is_id_cut: id == Id::Cut,
            submit,
            eligible: eligible.filter(is_later),
            start,
            runtime,
            limit: self.limit(cells, runtime)?,
            processors: cells.get(Role::Size).map_or(Ok(0), count)?,
            details: (wanted == Wanted::Details && runtime > 0)
                .then(|| detail::details(texts()?))
                .transpose()?,
        })?;
        self.rows
            .oddities
            .add(Oddity::ClockSetBack, (is_set_back && cells.get(Role::Elapsed).is_none()).into());
        self.note_job(name, cells);
        Ok(())
    }

    fn note_job(&mut self, id: &str, cells: &Cells) {
        self.last_job.0.replace_range(.., id);
        self.last_job.1 = !cells.text(Role::OfJobsOnly).is_empty();
    }
}
