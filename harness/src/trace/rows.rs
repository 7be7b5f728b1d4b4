//! The rules for odd jobs, which are the same in both formats.

use std::collections::HashSet;

use schedcheck_models::{Name, NameMap, Seconds};
use schedcheck_reports::{Oddities, Oddity};

use super::{Trace, TraceJob};

/// About 2,000 years, so that sums of a trace's times can still be written in a scenario.
const LATEST: u64 = 1 << 36;
const MAX_ID_BYTES: usize = 64;

/// What a row says of a job. Zero counts as missing in all but `submit`.
pub(super) struct Row<'a> {
    pub id: &'a str,
    pub submit: Option<u64>,
    pub runtime: u64,
    pub limit: u64,
    pub processors: u64,
}

#[derive(Clone, Default)]
pub(super) struct Rows {
    jobs: Vec<TraceJob>,
    pub oddities: Oddities,
    /// For each id, its first job and how many jobs have had it.
    ids: NameMap<(u32, u32)>,
    /// The later jobs of an id, under the name of the first.
    namesakes: HashSet<TraceJob>,
    name: String,
}

impl Rows {
    pub fn add(&mut self, row: Row) -> Result<(), String> {
        if [row.submit.unwrap_or(0), row.runtime, row.limit].iter().any(|time| *time > LATEST) {
            return Err(format!("a time is more than {LATEST} seconds; is it in milliseconds?"));
        } else if row.id.len() > MAX_ID_BYTES && row.runtime > 0 {
            return Err(format!("the job's id is longer than {MAX_ID_BYTES} bytes"));
        }
        let added = self.try_add(&row);
        added.err().into_iter().for_each(|left_out| self.oddities.add(left_out, 1));
        Ok(())
    }

    fn try_add(&mut self, row: &Row) -> Result<(), Oddity> {
        let submit = match row {
            Row { runtime: 0, .. } => return Err(Oddity::NoRunTime),
            Row { processors: 0, .. } => return Err(Oddity::NoSize),
            Row { submit, .. } => Seconds(submit.ok_or(Oddity::NoSubmitTime)?),
        };
        let limit = Seconds(if row.limit == 0 { row.runtime } else { row.limit });
        self.name.clear();
        self.name.extend(["j", row.id]);
        let mut job = TraceJob {
            name: Name::new(&self.name),
            submit,
            runtime: limit.min(Seconds(row.runtime)),
            limit,
            processors: row.processors.try_into().map_err(|_| Oddity::TooLarge)?,
        };
        let (first, count) = self.ids.entry(job.name).or_insert((self.jobs.len() as u32, 0));
        if *count > 0 {
            let first = &mut self.jobs[*first as usize];
            // A job that still ran at one export is in the next one too, and has run for longer.
            if (first.submit, first.processors) == (job.submit, job.processors) {
                *first = std::cmp::max_by_key(*first, job, |job| job.runtime);
                return Err(Oddity::Repeated);
            } else if !self.namesakes.insert(job) {
                return Err(Oddity::Repeated);
            }
        }
        *count += 1;
        if *count > 1 {
            job.name = Name::new(&format!("{}.{count}", job.name));
            self.oddities.add(Oddity::SameId, 1);
        }
        if row.limit == 0 {
            self.oddities.add(Oddity::NoLimit, 1);
        } else if row.runtime > row.limit {
            self.oddities.add(Oddity::PastLimit, 1);
        }
        self.jobs.push(job);
        Ok(())
    }

    pub fn finish(self, processors: Option<u32>) -> Trace {
        let Rows { mut jobs, mut oddities, .. } = self;
        let early = jobs.windows(2).filter(|pair| pair[1].submit < pair[0].submit).count();
        if early > 0 {
            oddities.add(Oddity::Unsorted, early as u64);
            jobs.sort_unstable_by(|a, b| a.submit.cmp(&b.submit).then_with(|| a.by_id().cmp(&b.by_id())));
        }
        Trace { processors, jobs, oddities }
    }
}
