//! The rows of a violation's timeline.

use schedcheck_models::{Action, JobState, Period, Seconds};
use schedcheck_reports::{Lane, Stretch, StretchKind};

use super::deeds::Deed;
use super::focus::Focus;
use super::night::Night;
use super::records::Job;

const MOST_JOBS: usize = 16;
const MOST_NODES: usize = 8;
const MOST_DEEDS: usize = 12;

fn stretch(kind: StretchKind, start: Seconds, end: Option<Seconds>, text: impl ToString) -> Stretch {
    Stretch {
        kind,
        start: start.0,
        end: end.filter(|&own| own < Seconds::MAX).map(|own| own.0),
        text: text.to_string(),
    }
}

fn of_job(job: &Job, is_concerned: bool) -> Lane {
    let mut stretches = Vec::new();
    for attempt in &job.attempts {
        let waited = attempt.start.or(attempt.end);
        stretches.extend(
            (waited != Some(attempt.queued))
                .then(|| stretch(StretchKind::Waiting, attempt.queued, waited, "waits")),
        );
        stretches.extend(
            attempt.start.map(|start| stretch(StretchKind::Running, start, attempt.end, &attempt.nodes)),
        );
    }
    for (place, seen) in
        job.sightings.iter().enumerate().filter(|(_, seen)| seen.state == Some(JobState::Completing))
    {
        let left = job.sightings.get(place + 1).map(|next| next.time);
        stretches.push(stretch(
            StretchKind::Completing,
            seen.end.unwrap_or(seen.time).min(seen.time),
            left,
            "",
        ));
    }
    Lane { name: job.name.to_string(), is_concerned, stretches }
}

/// The last two that the snapshots have up to that time.
fn plans(job: &Job, time: Seconds) -> Vec<Lane> {
    let mut shown =
        Vec::from_iter(job.sightings.iter().filter(|seen| {
            seen.time <= time && seen.state == Some(JobState::Pending) && seen.start.is_some()
        }));
    shown.dedup_by_key(|seen| seen.start);
    let lanes =
        shown.iter().rev().zip([(StretchKind::Planned, "its plan"), (StretchKind::PlannedBefore, "before")]);
    let lane = |(seen, (kind, name)): (&&super::records::Sighting, (StretchKind, &str))| {
        let stretch = seen
            .start
            .map(|start| stretch(kind, start, seen.limit.map(|limit| start + limit), &seen.planned));
        Lane { name: name.into(), is_concerned: false, stretches: Vec::from_iter(stretch) }
    };
    lanes.map(lane).collect()
}

pub(crate) fn lanes(night: &Night, focus: &Focus, named: usize) -> Vec<Lane> {
    let (records, mut lanes) = (&night.records, Vec::new());
    let shown = Period { end: focus.period.end + Period::HOUR, ..focus.period };
    for (nth, &place) in focus.jobs.iter().take(MOST_JOBS).enumerate() {
        let job = &records.jobs[place];
        lanes.push(of_job(job, nth < named));
        lanes.extend(
            focus.waiting.filter(|&own| own == place).into_iter().flat_map(|_| plans(job, focus.time)),
        );
        let is_wrong = |own: &super::records::Attempt| {
            job.row_of(own)
                .and_then(|row| row.run())
                .filter(|run| Some(run.end) > own.end.or(Some(Seconds::UNLIMITED)) && !own.is_guessed)
        };
        let stretches = Vec::from_iter(
            job.attempts
                .iter()
                .filter_map(is_wrong)
                .map(|run| stretch(StretchKind::Recorded, run.start, Some(run.end), "its record")),
        );
        lanes.extend((!stretches.is_empty()).then(|| Lane {
            name: "sacct".into(),
            is_concerned: false,
            stretches,
        }));
    }
    for &node in focus.nodes.iter().take(MOST_NODES) {
        let outages =
            night.service.outages.get(&node).into_iter().flatten().filter(|own| own.period.overlaps(shown));
        let kind = |is_down| if is_down { StretchKind::Down } else { StretchKind::Drained };
        let stretches =
            outages.map(|own| stretch(kind(own.is_down), own.period.start, Some(own.period.end), ""));
        lanes.push(Lane { name: node.to_string(), is_concerned: true, stretches: stretches.collect() });
        let event = night
            .service
            .disputes
            .get(&node)
            .map(|own| stretch(StretchKind::Recorded, own.event.start, own.event.end, "its event"));
        lanes.extend(event.map(|own| Lane {
            name: "events".into(),
            is_concerned: false,
            stretches: vec![own],
        }));
    }
    let is_kept = |action: &Action| {
        action.job().map_or(
            action.rebuilds() || matches!(action, Action::StopDatabase | Action::StartDatabase),
            |job| focus.jobs.iter().any(|&own| records.jobs[own].name == job),
        )
    };
    let deeds = night.deeds_in(shown.start, focus.period.end).rev().filter_map(|(time, deed)| match deed {
        Deed::Act(action) if is_kept(action) => Some((*time, action)),
        _ => None,
    });
    let lane = |(time, action): (Seconds, &Action)| {
        let name = action.job().map_or(action.verb().to_string(), |job| format!("{} {job}", action.verb()));
        Lane {
            name,
            is_concerned: false,
            stretches: vec![stretch(StretchKind::Logged, time, Some(time), "")],
        }
    };
    lanes.extend(Vec::from_iter(deeds.take(MOST_DEEDS)).into_iter().rev().map(lane));
    lanes.retain(|own| !own.stretches.is_empty());
    lanes
}
