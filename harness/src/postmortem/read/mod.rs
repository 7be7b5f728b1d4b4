//! Reads the files, a line at a time.

mod events;
mod log;
mod queue;
mod table;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use schedcheck_models::{Hostlist, InputError, NameSet};

use super::records::Records;
use crate::trace::MAX_TITLES;
use crate::trace::lines::{Flaw, Lines, flaw};
use crate::trace::sacct::record::{NodeLists, Record};
use crate::trace::sacct::{Sacct, Wanted};

/// In all the different lists of nodes.
const MOST_NAMES: u64 = 100_000_000;

/// Any may be left out.
#[derive(Debug, Clone, Default, clap::Args)]
#[group(required = true, multiple = true)]
pub struct Files {
    /// The output of sacct
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub jobs: Vec<PathBuf>,
    /// The output of `sacctmgr show event`
    #[arg(long, value_name = "FILE")]
    pub events: Option<PathBuf>,
    /// Snapshots of `squeue --start`, each under its date or with that in the file's name
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub queue: Vec<PathBuf>,
    /// slurmctld.log, its rotated parts, and slurmdbd.log
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub log: Vec<PathBuf>,
    /// The slurm.conf of that time
    #[arg(long, value_name = "CONF")]
    pub site: Option<PathBuf>,
}

/// Is told of bytes that have been read, or of seconds of the history that have been judged.
pub type Progress<'a> = &'a dyn Fn(u64);

struct Counted<'a>(File, Progress<'a>);

impl Read for Counted<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.0.read(room).inspect(|&length| self.1(length as u64))
    }
}

/// Ends early if `take` returns false.
fn each_line(
    file: &Path,
    progress: Progress,
    mut take: impl FnMut(usize, &[u8]) -> Result<bool, Flaw>,
) -> Result<(), InputError> {
    let opened = File::open(file).and_then(|opened| Lines::new(Counted(opened, progress)));
    let mut lines = opened.map_err(|error| InputError::new(file, error))?.without_limit();
    while let Some((number, line)) = lines.next().map_err(|error| InputError::new(file, error))? {
        if !take(number, line).map_err(|own| in_line(file, own))? {
            break;
        }
    }
    Ok(())
}

fn in_line(file: &Path, Flaw(cause, number, line): Flaw) -> InputError {
    InputError::in_line(file, number, &line, cause)
}

fn rows_of(file: &Path, progress: Progress) -> Result<Vec<Record>, InputError> {
    let mut sacct: Option<Sacct> = None;
    each_line(file, progress, |number, line| match &mut sacct {
        _ if number > crate::trace::MAX_LINES => {
            Err(flaw(number, line)("the file has too many lines".into()))
        }
        Some(sacct) => sacct.take(number, line).map(|()| true),
        None => {
            sacct = Sacct::with_header(line, Wanted::Records).map_err(flaw(number, line))?;
            Ok(number as u64 <= MAX_TITLES)
        }
    })?;
    let command = schedcheck_slurm::records::commands::JOBS;
    let cause = || format!("it has no header with a JobID column; save all the output of `{command}`");
    let mut sacct = sacct.ok_or_else(|| InputError::new(file, cause()))?;
    sacct.end().map_err(|own| in_line(file, own))?;
    sacct.into_records().map_err(|cause| InputError::new(file, cause))
}

/// Of two exports that have one record, the later says more.
fn add_row(records: &mut Records, row: Record) {
    let place = records.place_of(row.job);
    records
        .numbers
        .extend(row.number.filter(|_| row.job.as_str().contains(['_', '+'])).map(|own| (own, place)));
    let rows = &mut records.jobs[place].rows;
    let is_same = |own: &&mut Record| {
        own.submit == row.submit
            && (own.start == row.start
                || own.start.and(row.start).is_none() && own.end.and(row.end).is_none())
    };
    let worth = |own: &Record| (own.end.is_some(), own.start.is_some(), own.elapsed);
    match rows.iter_mut().find(is_same) {
        Some(same) if worth(same) < worth(&row) => *same = row,
        Some(_) => {}
        None => {
            rows.reserve_exact(1);
            rows.push(row);
        }
    }
}

impl Files {
    fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.jobs.iter().chain(&self.events).chain(&self.queue).chain(&self.log)
    }

    /// What [`Progress`] will be told of while they are read.
    pub fn bytes(&self) -> u64 {
        self.all().filter_map(|file| file.metadata().ok()).map(|own| own.len()).sum()
    }

    /// `names` are those of the site's things, which a message may hold.
    pub(super) fn read(&self, names: NameSet, progress: Progress) -> Result<Records, InputError> {
        Hostlist::within_total(MOST_NAMES, || {
            let (mut records, lists) = (Records::default(), &mut NodeLists::default());
            for file in &self.jobs {
                rows_of(file, progress)?.into_iter().for_each(|row| add_row(&mut records, row));
                records.has_rows = true;
            }
            records.events = self.events.as_deref().map(|file| events::read(file, progress)).transpose()?;
            queue::read(&self.queue, &mut records, lists, progress)?;
            log::read(&self.log, names, &mut records, lists, progress)?;
            Ok(records)
        })
    }
}
