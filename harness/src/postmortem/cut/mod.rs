//! The part of the history that matters to a violation, as a scenario. It has no name of the site's but those of
//! its jobs, which are numbers.

mod cast;

use schedcheck_models::{
    Action, Bytes, Counts, EndEpilog, Epilog, Finish, JobState, Name, NameSet, Period, Request, Reservation,
    ReservationUpdate, Scenario, Seconds, Step, Verb,
};

use self::cast::Cast;
use super::deeds::Deed;
use super::focus::Focus;
use super::ground::partitions_in;
use super::night::Night;
use super::records::Job;

/// The judge's patience, and a little more.
const AFTERWARDS: Seconds = Seconds::minutes(5);

struct Writer<'a> {
    night: &'a Night,
    focus: &'a Focus,
    cast: Cast,
    /// What the scenario calls time zero.
    origin: Seconds,
    actions: Vec<(Seconds, Action)>,
}

/// A task or a component becomes a job of its own.
fn plain(job: Name) -> Name {
    Name::new(&job.as_str().replace('_', "t").replace('+', "c"))
}

impl Writer<'_> {
    /// A job that started is submitted as it did, to the nodes that it got. One whose start is at stake comes
    /// after those that went before it, so that the order of submission is that of priority.
    fn submitted(&self, place: usize) -> Seconds {
        let (night, jobs) = (self.night, &self.night.records.jobs);
        let first = &jobs[place].attempts[0];
        if self.focus.waiting != Some(place) {
            let commanded = jobs[place].updates().next().map_or(Seconds::UNLIMITED, |(time, _)| time);
            return first
                .start
                .filter(|&start| start <= self.focus.period.end.min(commanded))
                .unwrap_or(first.queued);
        }
        let attempt = jobs[place].attempt_at(self.focus.time).map_or(first, |(_, own)| own);
        let priority = night.priority(
            &jobs[place],
            attempt,
            self.focus.time.min(attempt.start.unwrap_or(Seconds::MAX) - Seconds(1)),
        );
        let others = self
            .focus
            .jobs
            .iter()
            .filter(|&&other| other != place)
            .map(|&other| (&jobs[other], &jobs[other].attempts[0]));
        let higher = others.filter_map(|(job, own)| {
            own.start.filter(|&start| start < self.focus.time && night.priority(job, own, start) >= priority)
        });
        higher.fold(attempt.queued, Seconds::max)
    }

    fn request(&self, place: usize, time: Seconds) -> Request {
        let job = &self.night.records.jobs[place];
        let is_waiting = self.focus.waiting == Some(place);
        let attempt =
            job.attempt_at(self.focus.time).filter(|_| is_waiting).map_or(&job.attempts[0], |(_, own)| own);
        let ((owner, size), (asked, _)) =
            (job.asked(attempt, time), job.asked(attempt, attempt.queued - Seconds(1)));
        let has_run = !is_waiting && attempt.start.is_some_and(|start| start <= self.focus.period.end);
        let witness = if has_run { attempt.nodes.clone() } else { job.witness(attempt, self.focus.time) };
        let nodes = self.cast.nodes(&witness);
        let least = self.cast.smallest(&nodes);
        let each = |all: u64| all / u64::from(size.nodes.max(1));
        let given = job.row_of(attempt).map_or(size, |row| row.size);
        let cpus = each(size.cpus.into()).clamp(1, least.cpus.max(1));
        let gpus =
            least.gres.iter().next().map(|(_, &has)| has.min(each(given.gpus.into()))).filter(|&own| own > 0);
        let memory = Bytes::mebibytes(each(size.mebibytes).min(least.memory.0 >> 20));
        let is_completing = job.sightings.iter().any(|seen| seen.state == Some(JobState::Completing));
        let mut partition =
            Vec::from_iter(partitions_in(asked.partition).filter_map(|own| self.cast.partition(own)));
        partition.dedup();
        let [user, account, qos] = self.cast.owner(owner);
        Request {
            job: plain(job.name),
            nodes: Some(if nodes.is_empty() { self.cast.scaled(size.nodes) } else { nodes.len() as u32 })
                .filter(|&count| count > 1),
            nodelist: if has_run { nodes } else { Default::default() },
            cpus: Some(cpus).filter(|&own| own > 1 && !is_waiting),
            // The judge has found it a start on nodes that are empty. A record does not say why a job had all CPUs.
            exclusive: is_waiting
                || has_run && cpus == least.cpus && !self.night.ground.shares_cpus(owner.partition),
            memory: Some(memory)
                .filter(|&own| own > Request::DEFAULT_MEMORY && self.night.ground.site.counts_memory),
            gres: Counts::from_iter(gpus.map(|count| (self.night.gpu, count))),
            limit: Some(job.limit_at(attempt, time)),
            partition,
            user,
            account,
            qos: Vec::from_iter(qos),
            epilog: if is_completing { Epilog::Held } else { Epilog::Instant },
            ..Request::default()
        }
    }

    fn add_ends(&mut self, job: &Job) {
        let name = plain(job.name);
        for (attempt, end) in
            job.attempts.iter().filter_map(|own| Some((own, own.end.filter(|_| !own.is_guessed)?)))
        {
            let shown = job
                .sightings
                .iter()
                .filter(|seen| seen.time >= end)
                .find_map(|seen| seen.state.filter(|own| own.has_ended()));
            let is_timed_out = attempt.start.is_some_and(|start| start + job.limit_at(attempt, end) <= end);
            let is_logged = job.notes.contains(&(end, super::records::Note::Ended));
            let recorded = job.row_of(attempt).filter(|row| row.end == Some(end)).and_then(|row| row.state);
            let action = match recorded.or(shown) {
                Some(JobState::Cancelled) => Some(Action::Cancel(name)),
                Some(JobState::Failed) => Some(Action::Finish(Finish { job: name, exit: 1 })),
                _ if is_timed_out => None,
                Some(JobState::Completed) => Some(Action::Finish(name.into())),
                _ => is_logged.then(|| Action::Finish(name.into())),
            };
            self.actions.extend(action.map(|own| (end, own)));
        }
        for pair in job
            .sightings
            .windows(2)
            .filter(|pair| pair[0].state == Some(JobState::Completing) && pair[1].state != pair[0].state)
        {
            self.actions.push((pair[1].time, Action::EndEpilog(EndEpilog::from(name))));
        }
    }

    fn add_deeds(&mut self, jobs: &NameSet) {
        let (night, period, mut reserved) = (self.night, self.focus.period, NameSet::default());
        let mut is_away = false;
        for &(time, ref deed) in night.deeds_in(Seconds::ZERO, period.end) {
            let (is_before, since) = (time < period.start, |own: Seconds| own - self.origin);
            let nodes = |all| Some(self.cast.nodes(all)).filter(|own| !own.is_empty());
            let action = match deed {
                Deed::Act(Action::StopDatabase | Action::StartDatabase) if !self.cast.cluster.accounting => {
                    None
                }
                Deed::Act(own @ (Action::StopDatabase | Action::StartDatabase)) => {
                    let was_away =
                        std::mem::replace(&mut is_away, *own == Action::StopDatabase && !is_before);
                    Some(own.clone()).filter(|_| was_away != is_away)
                }
                Deed::Reserved(view) if view.end > period.start => nodes(&view.nodes.names).map(|nodes| {
                    let (name, start) =
                        (self.cast.reservation(view.reservation), view.start.max(self.origin));
                    let (start, duration) = (Some(since(start)), view.end - start);
                    match reserved.insert(view.reservation) {
                        true => Action::Reserve(Box::new(Reservation {
                            name,
                            nodes,
                            start,
                            duration,
                            users: vec![self.cast.reserver()],
                            ..Reservation::default()
                        })),
                        false => Action::UpdateReservation(Box::new(ReservationUpdate {
                            name,
                            nodes: Some(nodes),
                            ..ReservationUpdate::default()
                        })),
                    }
                }),
                Deed::Unreserved(name) if reserved.remove(name) => {
                    Some(Action::DeleteReservation(self.cast.reservation(*name)))
                }
                Deed::Act(action) if !is_before => match action.clone() {
                    Action::Down(all) => nodes(&all).map(Action::Down),
                    Action::Drain(all) => nodes(&all).map(Action::Drain),
                    Action::ResumeNode(all) => nodes(&all).map(Action::ResumeNode),
                    Action::RemoveNodes(all) => nodes(&all).map(Action::RemoveNodes),
                    Action::RemovePartition(name) => self.cast.partition(name).map(Action::RemovePartition),
                    action => match action.job() {
                        Some(job) => of_job(action, plain(job)).filter(|_| jobs.contains(&job)),
                        None => Some(action),
                    },
                },
                _ => None,
            };
            // A removal is the rebuild in which it is logged, and is logged for each job.
            if let Some(removal @ (Action::RemoveNodes(_) | Action::RemovePartition(_))) = &action {
                self.actions.retain(|(at, own)| {
                    *at + Seconds(30) < time
                        || own != removal && !matches!(own.verb(), Verb::Restart | Verb::Reconfigure)
                });
            }
            self.actions.extend(action.map(|own| (time.max(self.origin), own)));
        }
    }

    /// The outages of which the log does not tell.
    fn add_outages(&mut self) {
        let (period, mut more) = (self.focus.period, Vec::new());
        for (node, outages) in &self.night.service.outages {
            let nodes = self.cast.nodes(&[*node]);
            let is_told = |time: Seconds| {
                self.actions.iter().any(|(at, own)| at.0.abs_diff(time.0) < 60 && matches!(own, Action::Down(its) | Action::Drain(its) | Action::ResumeNode(its) if its.contains(&nodes[0])))
            };
            for outage in outages.iter().filter(|own| !nodes.is_empty() && own.period.end > period.start) {
                let (start, end) = (outage.period.start.max(self.origin), outage.period.end);
                let is_within = outages.iter().any(|own| {
                    own.period.start < outage.period.start && outage.period.start <= own.period.end
                });
                let out =
                    if outage.is_down { Action::Down(nodes.clone()) } else { Action::Drain(nodes.clone()) };
                more.extend((!is_told(start) && !is_within).then_some((start, out)));
                let goes_on = outages.iter().any(|own| own.period.start <= end && end < own.period.end);
                more.extend((!is_told(end) && !goes_on).then(|| (end, Action::ResumeNode(nodes.clone()))));
            }
        }
        more.dedup();
        self.actions.extend(more);
    }

    fn steps(mut self) -> Vec<Step> {
        let end = self.focus.period.end;
        self.actions.retain(|(time, _)| *time <= end);
        self.actions.sort_by_key(|(time, _)| *time);
        let (mut steps, mut now) = (Vec::new(), self.origin);
        for (time, action) in self.actions {
            // A step takes a second of its own.
            if time > now {
                steps.push(Step::At(time - self.origin));
            }
            now = now.max(time) + Seconds(1);
            steps.push(Step::Do(action));
        }
        steps.extend((end > now).then(|| Step::At(end - self.origin)));
        steps.push(Step::Advance(AFTERWARDS));
        steps
    }
}

/// Absent for an update of which the log has not the new value.
fn of_job(action: Action, job: Name) -> Option<Action> {
    Some(match action {
        Action::Hold(_) => Action::Hold(job),
        Action::Release(_) => Action::Release(job),
        Action::Suspend(_) => Action::Suspend(job),
        Action::Resume(_) => Action::Resume(job),
        Action::Requeue(_) => Action::Requeue(job.into()),
        Action::Update(mut update) if update.limit.is_some() => {
            update.job = job;
            Action::Update(update)
        }
        _ => return None,
    })
}

/// With the time that is its zero, which is a whole hour as the books go by hours.
pub(crate) fn scenario_of(night: &Night, focus: &Focus, has_books: bool) -> (Scenario, Seconds) {
    let origin = Period::hour_of(focus.period.start).start;
    let mut writer =
        Writer { night, focus, cast: Cast::of(night, focus, has_books), origin, actions: Vec::new() };
    let mut submissions = Vec::from_iter(focus.jobs.iter().map(|&place| (writer.submitted(place), place)));
    // Of those of one second, the higher comes first.
    let jobs = &night.records.jobs;
    submissions.sort_by_key(|&(time, place)| {
        (time, std::cmp::Reverse(night.priority(&jobs[place], &jobs[place].attempts[0], time)), place)
    });
    for &(_, place) in &submissions {
        writer.add_ends(&jobs[place]);
    }
    let ends = std::mem::take(&mut writer.actions);
    for &(time, place) in &submissions {
        let (request, name) = (writer.request(place, time), plain(jobs[place].name));
        writer.actions.push((time, Action::Submit(Box::new(request))));
        // An end goes before the submissions of its second, but for that of its own job.
        for end in ends.iter().filter(|(at, own)| own.job() == Some(name) && *at >= time) {
            writer.actions.insert(if end.0 == time { writer.actions.len() } else { 0 }, end.clone());
        }
    }
    writer.add_deeds(&focus.jobs.iter().map(|&place| jobs[place].name).collect());
    writer.add_outages();
    let cluster = writer.cast.cluster.clone();
    let mut scenario = Scenario { name: "postmortem".into(), ..Scenario::new(cluster, writer.steps()) };
    crate::scenario::add_implied(&mut scenario);
    (scenario, origin)
}
