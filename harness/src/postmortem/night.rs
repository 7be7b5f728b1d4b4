//! All the files, read and set against one another.

use std::path::Path;

use schedcheck_judge::INVARIANTS;
use schedcheck_models::{
    Action, Capabilities, Feature, InputError, JobState, Name, NameSet, Period, Seconds, Violation,
};
use schedcheck_slurm::records::Site;

use super::careers::{Cover, first_after};
use super::dates::SLACK;
use super::deeds::{self, Deed};
use super::ground::Ground;
use super::read::{Files, Progress};
use super::records::{Attempt, Job, Note, Records, Sighting};
use super::service::Service;

/// With more jobs than this before its first end, sacct's output begins in the midst of things.
const FEW_JOBS: usize = 20;
/// With more runs than this that have no record, and more than one in ten, sacct was asked for only some jobs.
const FEW_UNRECORDED: usize = 3;
const LEAST_ZONE: Seconds = Seconds::minutes(14);

/// The time of some records, which may be a month.
pub struct Night {
    pub(super) records: Records,
    pub(super) ground: Ground,
    pub(super) cover: Cover,
    pub(super) service: Service,
    pub(super) deeds: Vec<(Seconds, Deed)>,
    /// Each run's start, with the places of its job and its attempt.
    pub(super) starts: Vec<(Seconds, u32, u32)>,
    /// Before this, jobs may have run that no file has.
    pub(super) whole_from: Seconds,
    /// The log lacks nothing that the other files have in these times.
    log_covers: Vec<Period>,
    pub(super) has_priorities: bool,
    pub(super) lists_licenses: bool,
    /// sacct was not asked for the jobs of only some users or partitions.
    pub(super) lists_all_users: bool,
    pub(super) gpu: Name,
    pub period: Period,
    pub version: Option<String>,
}

/// What a message may name.
fn names_of(site: &Site) -> NameSet {
    let cluster = &site.cluster;
    let gres = cluster
        .nodes
        .iter()
        .flat_map(|group| group.gres.keys())
        .flat_map(|kind| kind.as_str().split(':').skip(1));
    let partitions = cluster.partitions.iter().flat_map(|own| [own.name].into_iter().chain(own.qos));
    cluster
        .node_names()
        .chain(cluster.licenses.keys().copied())
        .chain(partitions)
        .chain(gres.map(Name::new))
        .collect()
}

/// Two files that date the same starts an hour apart would make every run look wrong.
fn check_zones(records: &Records, files: &Files) -> Result<(), InputError> {
    let recorded =
        |job: &Job| job.rows.iter().find_map(|row| Some(row.run()?.start)).filter(|_| job.rows.len() == 1);
    let logged =
        |job: &Job| job.notes.iter().find(|(_, note)| matches!(note, Note::Run(..))).map(|(time, _)| *time);
    let shown =
        |job: &Job| job.sightings.iter().find(|own| own.state.is_some_and(|own| own.is_active()))?.start;
    type Start<'a> = &'a dyn Fn(&Job) -> Option<Seconds>;
    let pairs: [([Start; 2], _, _); 3] = [
        ([&recorded, &logged], &files.jobs, "the log"),
        ([&recorded, &shown], &files.jobs, "the snapshots"),
        ([&shown, &logged], &files.queue, "the log"),
    ];
    for ([first, second], file, other) in pairs {
        let offsets =
            records.jobs.iter().filter_map(|job| Some(Seconds(first(job)?.0.abs_diff(second(job)?.0))));
        let offsets = Vec::from_iter(offsets.take(1000));
        let is_zone = |own: &Seconds| *own >= LEAST_ZONE && (own.0 + 2) % Seconds::minutes(15).0 <= 4;
        if let Some(offset) = offsets.first().filter(|_| offsets.iter().all(is_zone)) {
            let cure = "collect all files in the controller's time zone, without SLURM_TIME_FORMAT";
            return Err(InputError::new(
                &file[0],
                format!("its starts are {offset} from those of {other}; {cure}"),
            ));
        }
    }
    Ok(())
}

/// The runs whose dates and lengths differ by an hour have the change of the clock in common.
fn clock_changes(records: &Records) -> Vec<Period> {
    let rows = records.jobs.iter().flat_map(|job| &job.rows).filter(|row| row.spans_clock_change());
    let mut runs = Vec::from_iter(
        rows.filter_map(|row| row.run())
            .map(|run| Period { start: run.start - Period::HOUR, end: run.end + Period::HOUR }),
    );
    runs.sort_unstable();
    runs.dedup_by(|later, common| {
        let overlaps = later.overlaps(*common);
        *common = if overlaps { later.shared_with(*common) } else { *common };
        overlaps
    });
    runs
}

/// Each part reaches to the nearest starts that it lacks, so a rotated part that is missing leaves a hole.
fn log_covers(parts: &[Period], starts: &[(Seconds, u32, u32)]) -> Vec<Period> {
    let mut covers = Vec::from_iter(parts.iter().map(|&Period { start, end }| Period {
        start: starts.iter().rfind(|own| own.0 + SLACK < start).map_or(Seconds::ZERO, |own| own.0),
        end: starts.iter().find(|own| own.0 > end + SLACK).map_or(Seconds::UNLIMITED, |own| own.0),
    }));
    covers.sort_unstable();
    covers.dedup_by(|later, earlier| {
        let joins = later.start < earlier.end;
        earlier.end = if joins { earlier.end.max(later.end) } else { earlier.end };
        joins
    });
    covers
}

fn lists_all_users(jobs: &[Job], listed: Period) -> bool {
    let is_due = |job: &&Job| {
        job.attempts
            .iter()
            .filter_map(|own| own.run())
            .any(|run| run.end >= listed.start && run.start <= listed.end)
    };
    let (due, unrecorded) = jobs
        .iter()
        .filter(is_due)
        .fold((0, 0), |(all, own), job| (all + 1, own + usize::from(job.rows.is_empty())));
    unrecorded <= FEW_UNRECORDED.max(due / 10)
}

impl Night {
    /// `version` is Slurm's, if the files are not to say.
    pub fn load(files: &Files, version: Option<&str>, progress: Progress) -> Result<Night, InputError> {
        // The release decides how slurm.conf is read, and the log needs its names first.
        let load_site = |version| files.site.as_deref().map(|conf| Site::load(conf, version)).transpose();
        let names = load_site(version).ok().flatten().as_ref().map(names_of);
        if let Some(conf) = &files.site {
            std::fs::metadata(conf).map_err(|error| InputError::new(conf, error))?;
        }
        let mut records = files.read(names.unwrap_or_default(), progress)?;
        check_zones(&records, files)?;
        let version = version.map(String::from).or(records.version.take().map(|(_, own)| own));
        let site = files.site.as_deref().map(|conf| Site::load(conf, version.as_deref())).transpose()?;

        let mut deeds = deeds::of_cluster(&records);
        let crashes =
            deeds.iter().filter(|(_, own)| matches!(own, Deed::Act(Action::Crash))).map(|(time, _)| *time);
        let cover =
            Cover::of(&records, crashes.collect(), site.as_ref().map_or(Seconds::ZERO, |own| own.overtime));
        records.jobs.iter_mut().for_each(|job| job.settle(&cover));
        let changes = clock_changes(&records);
        records.clock_changes.extend(changes);
        deeds.extend(records.jobs.iter().flat_map(deeds::of_job));
        deeds.sort_by_key(|(time, _)| *time);
        let service = Service::of(&records);
        let conf = files.site.as_deref().unwrap_or(Path::new("slurm.conf"));
        let ground = Ground::of(site, &records, &service, version.as_deref())
            .map_err(|cause| InputError::new(conf, cause))?;

        let mut starts = Vec::new();
        for (job, place) in records.jobs.iter().zip(0..) {
            starts.extend(
                job.attempts.iter().zip(0..).filter_map(|(own, number)| Some((own.start?, place, number))),
            );
        }
        starts.sort_unstable();
        let log_covers = log_covers(&records.log_parts, &starts);
        let early = records
            .jobs
            .iter()
            .flat_map(|job| &job.rows)
            .filter(|row| row.submit < cover.listed.start)
            .count();
        let of_rows =
            records.has_rows.then_some(if early > FEW_JOBS { cover.listed.start } else { Seconds::ZERO });
        let whole_from =
            of_rows.into_iter().chain(records.snapshots.first().copied()).min().unwrap_or_default();
        let period = period_of(&records, &cover);
        let has_priorities = records.jobs.iter().any(|job| {
            job.rows.iter().any(|row| row.priority.is_some())
                || job.sightings.iter().any(|own| own.priority.is_some())
        });
        let lists_licenses = records.jobs.iter().flat_map(|job| &job.rows).any(|row| row.size.has_licenses);
        let lists_all_users = lists_all_users(&records.jobs, cover.listed);
        let gpu = super::ground::gpu();
        Ok(Night {
            records,
            ground,
            cover,
            service,
            deeds,
            starts,
            whole_from,
            log_covers,
            has_priorities,
            lists_licenses,
            lists_all_users,
            gpu,
            period,
            version,
        })
    }

    /// What the scheduler is taken to declare.
    pub fn declared(&self) -> Capabilities {
        let needed = INVARIANTS.iter().filter(|own| own.is_judged_from_records()).flat_map(|own| own.needs);
        Capabilities {
            name: "slurm".into(),
            version: self.version.clone().unwrap_or_default(),
            features: needed.copied().chain([Feature::Partitions, Feature::Reservations]).collect(),
            quirks: self.ground.quirks.iter().map(|own| own.to_string()).collect(),
            ..Capabilities::default()
        }
    }

    /// Whether a deed may move a start in a way that the history does not show.
    pub(super) fn is_opaque(&self, (time, deed): &(Seconds, Deed)) -> bool {
        // A job that one thing has held back all along is in nobody's way.
        let stays_back = |name: Name| {
            let job = &self.records.jobs[self.records.find(name)?];
            let [before, after] = self.snapshots_around(*time).map(|own| job.sighting_at(own?));
            let is_back = |own: &Sighting| {
                own.state == Some(JobState::Pending) && !own.waits_for_nodes && own.planned.is_empty()
            };
            Some(is_back(before?) && is_back(after?) && before?.reason == after?.reason)
        };
        match deed {
            Deed::Act(action @ (Action::Update(_) | Action::Hold(_))) => {
                action.job().and_then(stays_back) != Some(true)
            }
            Deed::Act(action) => {
                matches!(action, Action::Release(_) | Action::Resume(_) | Action::Requeue(_))
            }
            _ => matches!(deed, Deed::PartitionUpdated(_) | Deed::Reserved(_) | Deed::Unreserved(_)),
        }
    }

    pub(super) fn is_logged(&self, from: Seconds, to: Seconds) -> bool {
        self.log_covers.iter().any(|own| own.start <= from && to < own.end)
    }

    /// The last snapshot before this time, and the first after it.
    pub(super) fn snapshots_around(&self, time: Seconds) -> [Option<Seconds>; 2] {
        let all = &self.records.snapshots;
        [all[..all.partition_point(|&own| own < time)].last().copied(), first_after(all, time)]
    }

    pub(super) fn deeds_in(
        &self,
        from: Seconds,
        to: Seconds,
    ) -> impl DoubleEndedIterator<Item = &(Seconds, Deed)> {
        let first = self.deeds.partition_point(|own| own.0 < from);
        self.deeds[first..self.deeds.partition_point(|own| own.0 <= to).max(first)].iter()
    }

    /// With the job's place.
    pub(super) fn runs_begun(
        &self,
        from: Seconds,
        to: Seconds,
    ) -> impl DoubleEndedIterator<Item = (usize, &Attempt)> {
        let first = self.starts.partition_point(|own| own.0 < from);
        let begun = &self.starts[first..self.starts.partition_point(|own| own.0 <= to).max(first)];
        begun.iter().map(|&(_, job, number)| {
            (job as usize, &self.records.jobs[job as usize].attempts[number as usize])
        })
    }

    /// How often the log has this complaint, of which the judge is told only the first.
    pub(crate) fn times_logged(&self, violation: &Violation) -> u64 {
        self.records.complaints.get(&violation.signature.symptom).copied().unwrap_or(0)
    }

    pub(super) fn is_first_come(&self) -> bool {
        self.ground.has_site && self.ground.cluster.priority.is_none()
    }
}

fn period_of(records: &Records, cover: &Cover) -> Period {
    let attempts = records.jobs.iter().flat_map(|job| &job.attempts);
    let times =
        attempts.flat_map(|own| [Some(own.queued), own.start, own.end.filter(|_| !own.is_guessed)]).flatten();
    let events = records.events.iter().flatten().flat_map(|own| [Some(own.start), own.end]).flatten();
    let logged = records
        .log_parts
        .iter()
        .flat_map(|own| [own.start, own.end])
        .chain(records.entries.iter().map(|own| own.0));
    let hours = records.overfull.keys().flat_map(|&hour| [hour, hour + Period::HOUR]);
    let all = times.chain(events).chain(logged).chain(hours).chain(records.snapshots.iter().copied());
    let all = all.chain((cover.collected > Seconds::ZERO).then_some(cover.collected));
    let widen = |known: Option<Period>, time| {
        Some(known.map_or(Period { start: time, end: time }, |own| Period {
            start: own.start.min(time),
            end: own.end.max(time),
        }))
    };
    all.fold(None, widen).unwrap_or_default()
}
