//! The rules for odd jobs, which are the same in both formats.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use schedcheck_models::{Name, NameMap, Seconds};
use schedcheck_reports::{Oddities, Oddity};

use super::{Details, Trace, TraceJob};

/// About 2,000 years, so that sums of a trace's times can still be written in a scenario.
const LATEST: u64 = 1 << 36;
const MAX_ID_BYTES: usize = 64;

/// What a row says of a job. Zero counts as missing in all but `submit`.
#[derive(Default)]
pub(super) struct Row<'a> {
    pub id: &'a str,
    /// Other jobs may have what is left of it, so the row repeats none.
    pub is_id_cut: bool,
    pub submit: Option<u64>,
    /// If a hold, a dependency or a time to begin kept it back.
    pub eligible: Option<u64>,
    pub start: Option<u64>,
    pub runtime: u64,
    pub limit: u64,
    pub processors: u64,
    pub details: Option<Details>,
}

/// Rows of one id that agree in these are one run: its submit time, its size and its start.
type Run = (Seconds, u32, Option<u64>);

#[derive(Clone, Default)]
pub(super) struct Rows {
    jobs: Vec<TraceJob>,
    pub oddities: Oddities,
    /// For each id: its first job's place, how many jobs have had it, and the first one's start.
    ids: NameMap<(u32, u32, Option<u64>)>,
    /// The places of the later jobs of an id.
    namesakes: HashMap<(Name, Run), u32>,
    /// Each with its place in the trace's list.
    kinds: HashMap<Details, u32>,
    last_submit: Option<u64>,
    has_components: bool,
    name: String,
}

impl Rows {
    pub fn add(&mut self, row: Row) -> Result<(), String> {
        if [row.submit.max(row.eligible).unwrap_or(0), row.runtime, row.limit]
            .iter()
            .any(|time| *time > LATEST)
        {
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
            Row { submit, eligible, .. } => Seconds(eligible.or(*submit).ok_or(Oddity::NoSubmitTime)?),
        };
        let limit = Seconds(if row.limit == 0 { row.runtime } else { row.limit });
        self.name.clear();
        self.name.extend(["j", row.id]);
        let kind = row.details.as_ref().map(|details| match self.kinds.get(details) {
            Some(&kind) => kind,
            None => {
                self.kinds.insert(details.clone(), self.kinds.len() as u32);
                self.kinds.len() as u32 - 1
            }
        });
        let waited = |start: u64| start.saturating_sub(submit.0).try_into().ok();
        let mut job = TraceJob {
            name: Name::new(&self.name),
            submit,
            runtime: limit.min(Seconds(row.runtime)),
            limit,
            processors: row.processors.try_into().map_err(|_| Oddity::TooLarge)?,
            kind: kind.unwrap_or(0),
            recorded_wait: kind.and(row.start).and_then(waited),
        };
        let place = self.jobs.len() as u32;
        let (first, count, start) = self.ids.entry(job.name).or_insert((place, 0, row.start));
        if *count > 0 && !row.is_id_cut {
            let (run, TraceJob { submit, processors, .. }) =
                ((job.submit, job.processors, row.start), self.jobs[*first as usize]);
            // One export may have no Start column.
            let is_first = run == (submit, processors, row.start.and(start.or(row.start)));
            let same =
                if is_first { *first } else { *self.namesakes.entry((job.name, run)).or_insert(place) };
            // A job that still ran at one export is in the next one too, and has run for longer.
            if let Some(same) = self.jobs.get_mut(same as usize) {
                *same = std::cmp::max_by_key(*same, TraceJob { name: same.name, ..job }, |job| job.runtime);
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
        self.oddities.add(Oddity::Deferred, row.eligible.is_some().into());
        self.oddities.add(Oddity::Unsorted, (row.submit.is_some() && row.submit < self.last_submit).into());
        self.last_submit = row.submit;
        // With its details, each component has a partition and a shape of its own.
        self.has_components |= kind.is_none() && !row.is_id_cut && row.id.contains('+');
        self.jobs.push(job);
        Ok(())
    }

    /// Adds a job that has no row of its own, unless one with its id has. Returns whether it was new.
    pub fn add_missing(&mut self, row: Row) -> Result<bool, String> {
        if self.ids.contains_key(&Name::new(&format!("j{}", row.id))) {
            return Ok(false);
        }
        self.last_submit = None;
        self.add(row).map(|()| true)
    }

    /// The components of a heterogeneous job start together, as one job does.
    fn join_components(&mut self) {
        let mut leaders: HashMap<(&str, &str), usize> = HashMap::new();
        for job in std::mem::take(&mut self.jobs) {
            // What follows the component's number tells the runs of a requeued job apart.
            let component =
                job.id().split_once('+').filter(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()));
            let key = component.map(|(id, rest)| (id, rest.trim_start_matches(|c: char| c.is_ascii_digit())));
            match key.map(|key| leaders.entry(key)) {
                Some(Entry::Occupied(place)) => {
                    let whole = &mut self.jobs[*place.get()];
                    *whole = TraceJob {
                        name: std::cmp::min_by_key(*whole, job, TraceJob::by_id).name,
                        submit: whole.submit.max(job.submit),
                        runtime: whole.runtime.max(job.runtime),
                        limit: whole.limit.max(job.limit),
                        processors: whole.processors.saturating_add(job.processors),
                        ..*whole
                    };
                    self.oddities.add(Oddity::Component, 1);
                    continue;
                }
                Some(Entry::Vacant(place)) => _ = place.insert(self.jobs.len()),
                None => {}
            }
            self.jobs.push(job);
        }
    }

    pub fn finish(mut self, processors: Option<u32>) -> Trace {
        if self.has_components {
            self.join_components();
        }
        let Rows { mut jobs, oddities, kinds, .. } = self;
        if !jobs.is_sorted_by_key(|job| job.submit) {
            jobs.sort_unstable_by(|a, b| a.submit.cmp(&b.submit).then_with(|| a.by_id().cmp(&b.by_id())));
        }
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_unstable_by_key(|&(_, place)| place);
        Trace { processors, jobs, details: kinds.into_iter().map(|(details, _)| details).collect(), oddities }
    }
}
