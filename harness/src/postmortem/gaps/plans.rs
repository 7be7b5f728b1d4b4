//! The gaps around a start that slipped, and around a job that others passed.

use schedcheck_judge::Gap;
use schedcheck_models::{Action, JobState, Name, NameSet, Period, PreemptBy, Seconds};

use super::{Answer, Inquiry, first};
use crate::postmortem::dates::SLACK;
use crate::postmortem::deeds::Deed;
use crate::postmortem::ground::partitions_in;
use crate::postmortem::records::{Attempt, Job, Sighting};

/// squeue prints this long after the date above it, at most.
const SNAPSHOT_TAKES: Seconds = Seconds(10);
/// A job that lower ones keep waiting for less than this is not told of.
const LEAST_DELAY: Seconds = Seconds::minutes(5);

/// Whether the job waited for nothing but nodes at both snapshots, and asked for the same.
fn is_steady(earlier: &Sighting, later: &Sighting) -> bool {
    let asked = |own: &Sighting| (own.owner, own.size, own.limit, own.required.clone());
    let still_waits = later.state == Some(JobState::Pending);
    earlier.waits_for_nodes && (!still_waits || later.waits_for_nodes && asked(earlier) == asked(later))
}

impl Inquiry<'_> {
    fn has_unknown_request(&self, job: &Job, attempt: &Attempt, time: Seconds) -> bool {
        let (night, (owner, size)) = (self.night, job.asked(attempt, time));
        let has_other_qos = |other: &Job| {
            other.attempt_at(time).is_some_and(|(_, its)| other.asked(its, time).0.qos != owner.qos)
        };
        // No file says which QOS may preempt, and so goes first.
        let may_be_preempted = night.ground.cluster.preempt.is_some_and(|own| own.by == PreemptBy::Qos)
            && (owner.qos == Name::default()
                || self.live.iter().any(|&other| has_other_qos(&night.records.jobs[other])));
        size.has_licenses || job.is_of_array() || may_be_preempted
    }

    /// Whether jobs of these partitions may be of different tiers, for all that slurm.conf says.
    fn lacks_tiers(&self, own: Name, other: Name) -> bool {
        own != other && ![own, other].into_iter().all(|list| self.night.ground.knows_tiers(list))
    }

    /// Whether a limit that the two have in common may hold the job back while the other runs.
    fn is_kin(
        &self,
        (job, attempt): (&Job, &Attempt),
        (other, its): (usize, &Attempt),
        time: Seconds,
    ) -> bool {
        let (own, others) =
            (job.asked(attempt, time).0, self.night.records.jobs[other].asked(its, Seconds::MAX).0);
        let has_qos =
            self.night.ground.cluster.find_partition(own.partition).is_some_and(|own| own.qos.is_some());
        self.night.ground.site.enforces_limits
            && (own.user == others.user
                || own.account == others.account && own.account != Name::default()
                || own.qos == others.qos && !["", "normal"].contains(&own.qos.as_str())
                || own.partition == others.partition && has_qos)
    }

    /// The runs that last to this time and began by the other.
    fn runs(&self, time: Seconds, until: Seconds) -> impl Iterator<Item = (usize, &Attempt, Period)> {
        let jobs = &self.night.records.jobs;
        let now = self.live.iter().filter_map(move |&place| Some((place, jobs[place].attempt_at(time)?.1)));
        let now = now.filter(move |(_, own)| own.start.is_some_and(|start| start <= time));
        let all = now.chain(self.night.runs_begun(time + Seconds(1), until));
        all.filter_map(|(place, own)| Some((place, own, own.run()?)))
    }

    pub(super) fn slip(&self, place: usize, time: Seconds, has_vanished: bool) -> Answer {
        let (night, job) = (self.night, &self.night.records.jobs[place]);
        let [before, after] = night.snapshots_around(time);
        let (Some(then), Some((_, attempt)), Some(seen)) =
            (before, job.attempt_at(time), job.sighting_at(time))
        else {
            return Answer { gap: Some(Gap::BetweenSnapshots), ..Answer::default() };
        };
        let (earlier, next) = (job.sighting_at(then), after.and_then(|own| job.sighting_at(own)));
        let stays_away = next.is_some_and(|own| own.state == Some(JobState::Pending) && own.start.is_none());
        let partitions = Vec::from_iter(
            partitions_in(seen.owner.partition).filter_map(|own| night.ground.cluster.find_partition(own)),
        );
        let usable: NameSet = partitions
            .iter()
            .flat_map(|own| own.nodes.iter().flat_map(|nodes| nodes.iter()))
            .copied()
            .collect();
        let is_anywhere = partitions.is_empty() || partitions.iter().any(|own| own.nodes.is_none());
        let is_beside = |own: &Attempt| is_anywhere || own.nodes.iter().any(|node| usable.contains(node));
        let soon = time + SNAPSHOT_TAKES;
        let is_cause = |(_, deed): &(Seconds, Deed)| !matches!(deed, Deed::Complaint(_));
        let is_racing = night.deeds_in(time, soon).any(is_cause)
            || night.runs_begun(time + Seconds(1), soon).any(|(_, own)| is_beside(own));
        // One that floats, or that was made before the log begins, is in no file.
        let meets_reservation =
            seen.reason.as_str().starts_with("ReqNodeNotAvail") && self.world.reservations().next().is_none();
        let may_be_limited = night.runs_begun(then, time).any(|other| {
            other.1.end.is_some_and(|end| end <= time) && self.is_kin((job, attempt), other, time)
        });
        let mut waiting = self.live.iter().filter_map(|&other| night.records.jobs[other].sighting_at(time));
        let may_be_outranked = waiting.any(|own| {
            own.state == Some(JobState::Pending)
                && self.lacks_tiers(seen.owner.partition, own.owner.partition)
        });
        let gap = first([
            (Gap::Dates, is_racing),
            (Gap::Request, self.has_unknown_request(job, attempt, time) || meets_reservation),
            (
                Gap::BetweenSnapshots,
                !earlier.is_some_and(|own| is_steady(own, seen))
                    || has_vanished && !stays_away
                    || may_be_limited,
            ),
            (Gap::NoLog, !night.is_logged(then, time)),
            (Gap::NoJobs, !night.records.has_rows && !night.cover.has_whole_snapshots()),
            (
                Gap::NoSite,
                may_be_outranked || !night.ground.has_site && !night.ground.promises.leeway.coarse_plans,
            ),
        ]);
        let beside = self.runs(time, time).filter(|(_, own, run)| run.end > then - SLACK && is_beside(own));
        let promised = earlier.and_then(|own| own.start).map_or("no time".into(), Seconds::date);
        let evidence =
            format!("the snapshot of {} has it at {promised}, and no file has a cause since", then.date());
        Answer { gap, jobs: beside.map(|(place, ..)| place).collect(), evidence: Some(evidence) }
    }

    /// How far below its recorded priority, which is its last, a job may have been as it waited.
    fn drift(&self, priority: u64) -> u64 {
        let ground = &self.night.ground;
        match ground.cluster.priority {
            Some(weights) => u64::from(weights.age) + u64::from(weights.fair_share),
            // First come, first served counts down from 2^32.
            None if ground.has_site || priority >= 1 << 31 => 0,
            None => priority / 2,
        }
    }

    /// With `in_turn`, no job may pass another at all.
    pub(super) fn passing(&self, place: usize, time: Seconds, in_turn: bool) -> Answer {
        let (night, jobs) = (self.night, &self.night.records.jobs);
        let job = &jobs[place];
        // It may start in the very moment in which it is found late.
        let Some((_, attempt)) = job.attempt_at(time) else { return Answer::default() };
        let until = attempt.start.or(attempt.end).unwrap_or(night.period.end);
        let time = time.min(until - Seconds(1));
        let since = job
            .row_of(attempt)
            .map_or(attempt.queued, |row| row.eligible.clamp(attempt.queued, time.max(attempt.queued)));
        let (witness, limit, (owner, _)) =
            (job.witness(attempt, time), job.limit_at(attempt, time), job.asked(attempt, time));
        let nodes: NameSet = witness.iter().copied().collect();
        let priority = night.priority(job, attempt, time);
        let runs = Vec::from_iter(
            self.runs(time, until.min(time + limit) - Seconds(1)).filter(|(other, ..)| *other != place),
        );
        let is_on_its_nodes = |own: &Attempt| own.nodes.iter().any(|node| nodes.contains(node));
        // A job beside which it ran at last has not kept it out.
        let ran_beside = |own: &Attempt, run: Period| {
            attempt.start.is_some_and(|start| start + SLACK < run.end)
                && own.nodes.iter().any(|node| attempt.nodes.contains(node))
        };
        let is_passer = |&&(other, own, run): &&(usize, &Attempt, Period)| match in_turn {
            true => {
                run.start <= time
                    && run.start + SLACK > time
                    && jobs[other].asked(own, time).0.partition == owner.partition
            }
            false => run.start >= since && run.end > time && is_on_its_nodes(own) && !ran_beside(own, run),
        };
        let passers = Vec::from_iter(runs.iter().filter(is_passer).copied());
        let passed = passers.iter().map(|(.., run)| run.start).min().unwrap_or(time);
        let kept_until = passers.iter().map(|(.., run)| run.end).max().unwrap_or(time).min(until);

        let [before, after] = night.snapshots_around(passed);
        let last = night.snapshots_around(time)[1].unwrap_or(time);
        let seen = Vec::from_iter(job.sightings.iter().filter(|own| own.time > passed && own.time <= last));
        let seen = Vec::from_iter(
            job.sighting_at(passed).filter(|own| own.time >= attempt.queued).into_iter().chain(seen),
        );
        let is_seen = seen.first().is_some_and(|own| own.state == Some(JobState::Pending));
        let is_unsteady = seen.iter().any(|own| {
            own.state == Some(JobState::Pending)
                && (!is_steady(seen[0], own) || in_turn && own.reason.as_str().starts_with("ReqNode"))
        });
        // The nodes on which it ran at last may not have served what it asked for before.
        let is_change = |(_, deed): &(Seconds, Deed)| match deed {
            Deed::Act(action) => {
                action.rebuilds() || action.job() == Some(job.name) && !matches!(action, Action::Submit(_))
            }
            deed => matches!(deed, Deed::PartitionUpdated(_)),
        };
        let is_changed = !in_turn
            && job.sighting_at(time).is_none_or(|own| own.planned.is_empty())
            && night.deeds_in(time, until).any(is_change);
        let tier = |partition| night.ground.cluster.find_partition(partition).map(|own| own.tier);
        let is_near = |&(other, own, _): &(usize, &Attempt, Period)| {
            tier(jobs[other].asked(own, Seconds::MAX).0.partition) >= tier(owner.partition)
                && night.priority(&jobs[other], own, Seconds::MAX) + self.drift(priority) >= priority
        };
        let mut others =
            runs.iter().filter(|own| !is_passer(own) && own.2.start <= time && own.2.end > passed);
        let may_be_limited = others.any(|&(other, own, _)| self.is_kin((job, attempt), (other, own), time));
        // No outage and no reservation is on a node that a job is given for all the time that this one needed.
        let needed = (time + limit).min(until - SLACK);
        let reaches = |&&(other, own, run): &&(usize, &Attempt, Period)| {
            run.start + jobs[other].limit_at(own, run.start) >= needed
        };
        let taken: NameSet =
            passers.iter().filter(reaches).flat_map(|(_, own, _)| own.nodes.iter()).copied().collect();
        let is_elsewhere = |&(other, own, _): &(usize, &Attempt, Period)| {
            self.lacks_tiers(owner.partition, jobs[other].asked(own, Seconds::MAX).0.partition)
        };
        // Its files may have been staging in, which only its reason shows.
        let may_stage = night.ground.site.has_buffers && seen.first().is_none_or(|own| own.time > passed);
        // sacct has licenses only where the database tracks them.
        let may_need_license = !night.ground.cluster.licenses.is_empty() && !night.lists_licenses;
        let is_in_unknown_reservation = |&(other, own, _): &(usize, &Attempt, Period)| {
            let name = jobs[other].asked(own, Seconds::MAX).0.reservation;
            name != Name::default() && self.world.reservations().all(|known| known.reservation != name)
        };
        let is_unrecorded = passed < night.whole_from || time > night.cover.collected && after.is_none();
        let gap = first([
            (Gap::HoldUp, !in_turn && kept_until < time + LEAST_DELAY),
            (Gap::Edge, is_unrecorded),
            (
                Gap::Request,
                self.has_unknown_request(job, attempt, time) || passers.iter().any(is_in_unknown_reservation),
            ),
            (Gap::NoSnapshots, is_changed && night.records.snapshots.is_empty()),
            (Gap::Change, is_changed),
            (
                Gap::BetweenSnapshots,
                is_unsteady || (!is_seen || may_stage) && before.is_some() && after.is_some(),
            ),
            (
                Gap::NoSnapshots,
                may_stage
                    || !is_seen
                        && (in_turn || may_be_limited || may_need_license || passers.iter().any(is_near)),
            ),
            (Gap::NoSite, passers.iter().any(is_elsewhere)),
            (Gap::NoLog, !night.is_logged(passed, time) && (in_turn || !nodes.is_subset(&taken))),
        ]);
        let names =
            Vec::from_iter(passers.iter().take(10).map(|&(other, ..)| jobs[other].name.as_str())).join(", ");
        let evidence = format!(
            "{} waited from {} to {}, and meanwhile {names} started",
            job.name,
            since.date(),
            until.date()
        );
        let blockers = runs.iter().filter(|(_, own, run)| run.start < since && is_on_its_nodes(own));
        let earlier = night.runs_begun(Seconds::ZERO, since).rev().take(10_000);
        let earlier =
            earlier.filter(|(_, own)| own.end.is_some_and(|end| end > passed) && is_on_its_nodes(own));
        let bearing =
            passers.iter().chain(blockers).map(|&(other, ..)| other).chain(earlier.map(|(other, _)| other));
        // What is excused gets no scenario, and a month has many such.
        Answer {
            gap,
            jobs: if gap.is_none() { bearing.collect() } else { Vec::new() },
            evidence: Some(evidence),
        }
    }
}
