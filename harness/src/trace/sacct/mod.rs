//! What sacct prints, and what a spreadsheet makes of it: a header, and a row for each job and each step.

mod align;
mod columns;
pub(crate) mod date;
mod detail;
mod id;
pub(crate) mod layout;
mod reading;
pub(crate) mod record;
pub(crate) mod values;

use schedcheck_reports::Oddity;

use self::align::Fields;
use self::columns::Columns;
use self::date::{Order, Unread};
use self::layout::Layout;
use self::reading::Reading;
use super::Trace;
use super::lines::{Flaw, flaw};

const COMMAND: &str = "SLURM_TIME_FORMAT=%s sacct --parsable2 --allusers --duplicates \
                       --format JobID,Submit,Eligible,Elapsed,Timelimit,NCPUS";

/// What is read of each row.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Jobs,
    Details,
    /// What became of the job, whether or not it ran.
    Records,
}

impl Wanted {
    /// Beyond those that every reading has.
    fn columns(self) -> &'static [&'static [&'static str]] {
        if self == Wanted::Records { &record::COLUMNS } else { &detail::COLUMNS }
    }

    fn command(self) -> &'static str {
        if self == Wanted::Records { schedcheck_slurm::records::commands::JOBS } else { COMMAND }
    }
}

/// A broken row is split anew as it grows.
const MOST_BROKEN_BYTES: usize = 64 << 10;

/// The start of a row, which a line end in a job's name or command has broken off.
struct Broken {
    text: Vec<u8>,
    line: usize,
}

pub(crate) struct Sacct {
    layout: Layout,
    columns: Columns,
    broken: Option<Broken>,
    wanted: Wanted,
    /// One, or two for as long as the dates could have either the day or the month first.
    readings: Vec<Reading>,
}

/// Absent if the line is no header.
fn header(line: &[u8], wanted: Wanted) -> Result<Option<(Layout, Columns)>, String> {
    let Some((layout, names)) = Layout::of_header(&String::from_utf8_lossy(line)) else { return Ok(None) };
    let columns = Columns::named(&names, layout.may_be_in_lists(), wanted)?;
    Ok(Some((layout, columns)))
}

impl Sacct {
    /// Absent if the line is a title.
    pub fn with_header(line: &[u8], wanted: Wanted) -> Result<Option<Sacct>, String> {
        let cells = line.split(|byte| *byte == b'|').filter(|cell| !cell.is_empty());
        match header(line, wanted)? {
            None if cells.count() > 3 => Err(format!(
                "this is no header with a JobID column; save all the output of `{}`",
                wanted.command()
            )),
            found => Ok(found.map(|(layout, columns)| Sacct {
                layout,
                columns,
                broken: None,
                wanted,
                readings: vec![Reading::default()],
            })),
        }
    }

    pub fn take(&mut self, number: usize, line: &[u8]) -> Result<(), Flaw> {
        if let Some(mut broken) = self.broken.take() {
            if broken.text.len() < MOST_BROKEN_BYTES && !self.begins_row(line) {
                broken.text.push(b'\n');
                broken.text.extend(line);
                // Only a delimiter or a quote can complete it, and to look at each line would take long.
                if !self.layout.may_complete(line) {
                    self.broken = Some(broken);
                    return Ok(());
                }
                return self.take_text(broken.line, &broken.text);
            }
            self.give_up_on(broken)?;
        }
        if line.starts_with(b"#") || self.layout.take_rule(line) {
            return Ok(());
        }
        self.take_text(number, line)
    }

    fn begins_row(&mut self, line: &[u8]) -> bool {
        let is_whole = |fields: Fields| self.columns.has_id(&fields) && self.columns.fit(&fields);
        // A quote in it may be one that the broken row has opened, or its own text.
        let plain = self.layout.split_plainly(line);
        let has_start =
            self.columns.begins_with_job(&plain) || is_whole(plain) && self.layout.has_delimiter();
        has_start
            || self.layout.split(line).is_some_and(is_whole)
            || matches!(header(line, self.wanted), Ok(Some(_)))
    }

    fn take_text(&mut self, line: usize, text: &[u8]) -> Result<(), Flaw> {
        let fields = self.layout.split(text);
        if fields.as_ref().is_some_and(|fields| fields.iter().all(|field| field.is_empty())) {
            return Ok(());
        }
        let has_id = fields.as_ref().is_some_and(|fields| self.columns.has_id(fields));
        // Exports with other columns may have been joined.
        if !has_id && let Some(other) = header(text, self.wanted).map_err(flaw(line, text))? {
            (self.layout, self.columns) = other;
            return Ok(());
        }
        match fields {
            Some(fields) if self.columns.fit(&fields) => self.add(&fields).map_err(flaw(line, text)),
            _ => {
                self.broken = Some(Broken { text: text.into(), line });
                Ok(())
            }
        }
    }

    /// No more of the row will come. sacct quotes nothing, so a quote that opened a field may be its text.
    fn give_up_on(&mut self, Broken { text, line }: Broken) -> Result<(), Flaw> {
        let fields = self.layout.split_plainly(&text);
        if self.columns.is_rest_of_last_row(&fields) {
            let lines = text.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).count() as u64;
            self.readings.iter_mut().for_each(|reading| reading.rows.oddities.add(Oddity::Continued, lines));
            return Ok(());
        }
        self.add(&fields).map_err(flaw(line, &text))
    }

    fn add(&mut self, fields: &Fields) -> Result<(), String> {
        self.layout.check()?;
        let cells = self.columns.cells(fields)?;
        let texts = || self.columns.details(fields, self.layout.delimiter());
        let mut place = self.readings.len();
        while let Some(next) = place.checked_sub(1) {
            place = next;
            match self.readings[place].add(&cells, self.wanted, &texts) {
                Ok(()) => {}
                Err(Unread::NeedsOrder) => {
                    let orders = [Order::DayFirst, Order::MonthFirst];
                    self.readings = orders.map(|order| self.readings[0].with_order(order)).into();
                    place = self.readings.len();
                }
                Err(Unread::Wrong(cause)) if self.readings.len() == 1 => return Err(cause),
                Err(Unread::Wrong(_)) => drop(self.readings.remove(place)),
            }
        }
        Ok(())
    }

    /// Takes the last row, if it has no end.
    pub fn end(&mut self) -> Result<(), Flaw> {
        self.broken.take().map_or(Ok(()), |broken| self.give_up_on(broken))
    }

    pub fn finish(self) -> Result<Trace, String> {
        the_only(self.readings.into_iter().map(|reading| reading.rows.finish(None)))
    }

    pub fn into_records(self) -> Result<Vec<record::Record>, String> {
        the_only(self.readings.into_iter().map(|reading| reading.records.all))
    }
}

fn the_only<T: Default + PartialEq>(mut readings: impl Iterator<Item = T>) -> Result<T, String> {
    let first = readings.next().unwrap_or_default();
    if readings.any(|other| other != first) {
        let cure = "run sacct with SLURM_TIME_FORMAT=standard";
        return Err(format!("every date could have either the day or the month first; {cure}"));
    }
    Ok(first)
}
