//! Makes the calls of a twin from those of the first play.

use std::ops::Range;

use super::picture::Picture;
use super::{Turn, disguise};
use schedcheck_models::{
    Action, Aspect, Cluster, Holder, JobUpdate, Name, Observation, Offer, Request, Seconds, Twin, Verb,
};

#[derive(Debug, Clone)]
pub struct Call {
    /// The turn of the first play that it stands for.
    pub turn: usize,
    pub at: Seconds,
    pub actions: Vec<Action>,
    /// The place of each action in that turn.
    pub(super) places: Vec<usize>,
}

#[derive(Clone)]
pub struct SecondPlay {
    pub twin: Twin,
    pub cluster: Cluster,
    pub calls: Vec<Call>,
    /// Jobs that are not compared in these turns.
    pub(super) hidden: Vec<(Name, Range<usize>)>,
    /// The turns in which a passer-by is in the queue.
    pub(super) passing: Vec<Range<usize>>,
    /// Whether the actions of the last call race.
    pub races: bool,
    /// The first turn that is compared.
    pub(super) first: usize,
}

/// What a fresh cluster would lack.
const LASTING: [Verb; 7] = [
    Verb::UpdatePartition,
    Verb::RemovePartition,
    Verb::AddNodes,
    Verb::RemoveNodes,
    Verb::SetLimits,
    Verb::UpdateNode,
    Verb::Event,
];

fn names_job(action: &Action, job: Name) -> bool {
    matches!(action, Action::Submit(request) if request.dependency.iter().any(|on| on.job == job))
        || action.job() == Some(job)
}

/// The submission that asks at once for what the update sets, if there is one.
fn merged(request: &Request, update: &JobUpdate, offers: &[Offer]) -> Option<Request> {
    let JobUpdate { job, limit, nodes, memory, licenses, begin, partition, account, qos, slurm } =
        update.clone();
    // What follows from the old value is not asked for again: a cut limit, or a size that an option has implied.
    let is_derived = |option: &String| {
        Offer::find(offers, Holder::Submit, option).is_none_or(|offer| offer.disturbs.contains(&Aspect::Size))
    };
    let is_plain = request.min_limit.or(request.deadline).is_none() && !request.slurm.iter().any(is_derived);
    if job != request.job || !request.hold || request.array.is_some() || nodes.is_some() || !is_plain {
        return None;
    }
    let mut request = request.clone();
    for option in &slurm {
        let offer = Offer::find(offers, Holder::Update, option)?;
        let (key, rest) =
            (offer.submitted_as.as_ref()?, offer.rest_of(option).filter(|rest| !rest.is_empty())?);
        request.slurm.retain(|own| own.split('=').next() != Some(key));
        request.slurm.push(format!("{key}{rest}"));
    }
    Some(Request {
        limit: limit.or(request.limit),
        memory: memory.or(request.memory),
        licenses: licenses.unwrap_or(request.licenses),
        begin: begin.or(request.begin),
        partition: if partition.is_empty() { request.partition } else { partition },
        account: account.or(request.account),
        qos: qos.map_or(request.qos, |qos| vec![qos]),
        ..request
    })
}

impl SecondPlay {
    /// The calls of the first play again.
    pub fn unchanged(twin: Twin, cluster: &Cluster, turns: &[Turn]) -> SecondPlay {
        let call = |(turn, own): (usize, &Turn)| Call {
            turn,
            at: own.at,
            actions: own.actions.to_vec(),
            places: (0..own.actions.len()).collect(),
        };
        let calls = turns.iter().enumerate().skip(1).map(call).collect();
        SecondPlay {
            twin,
            cluster: cluster.clone(),
            calls,
            hidden: Vec::new(),
            passing: Vec::new(),
            races: false,
            first: 0,
        }
    }

    /// Absent if the play has nothing that its twin would change. The cluster is completed.
    pub fn of(twin: Twin, cluster: &Cluster, offers: &[Offer], turns: &[Turn]) -> Option<SecondPlay> {
        let mut play = SecondPlay::unchanged(twin, cluster, turns);
        let is_timed = |offer: &Offer| offer.disturbs.contains(&Aspect::Service);
        let has_idle_timer = cluster
            .options()
            .any(|option| Offer::find(offers, Holder::Cluster, &option).is_some_and(is_timed));
        let is_changed = match twin {
            Twin::Restart | Twin::Reconfigure | Twin::Failover => play
                .leave_out(turns, |_, action, is_accepted| {
                    is_accepted && Some(action) == twin.shake().as_ref()
                }),
            Twin::Refusal => play.leave_out(turns, |_, _, is_accepted| !is_accepted),
            Twin::Update => play.merge_updates(turns, offers),
            Twin::PasserBy => play.leave_out_passers_by(turns),
            // Midplanes are named by their places, and a back end keeps its own times and buffers.
            Twin::Names | Twin::Emptied if cluster.bluegene.is_some() || !cluster.pools.is_empty() => false,
            // Their nodes have been idle for other lengths of time.
            Twin::Names | Twin::Emptied if has_idle_timer => false,
            Twin::Race => play.race_at_last(),
            Twin::Names => play.disguise(turns),
            Twin::Emptied => play.begin_where_emptied(turns),
        };
        is_changed.then_some(play)
    }

    /// Puts what the twin shows into the words of the first play.
    pub fn translate(&self, seen: &mut Observation) {
        if self.twin == Twin::Names {
            disguise::unmask(seen);
        }
    }

    /// Returns whether there was any. A call that is left without actions waits as long as the first play took.
    fn leave_out(&mut self, turns: &[Turn], is_out: impl Fn(usize, &Action, bool) -> bool) -> bool {
        let mut is_changed = false;
        for call in &mut self.calls {
            let turn = turns[call.turn];
            let kept = call.actions.iter().cloned().zip(call.places.iter().copied());
            let kept =
                kept.filter(|(action, place)| !is_out(call.turn, action, turn.replies[*place].is_accepted()));
            let (actions, places): (Vec<_>, Vec<_>) = kept.unzip();
            if actions.len() < call.actions.len() {
                let at = if actions.is_empty() { turn.observation.now } else { call.at };
                (call.at, call.actions, call.places, is_changed) = (at, actions, places, true);
            }
        }
        is_changed
    }

    fn merge_updates(&mut self, turns: &[Turn], offers: &[Offer]) -> bool {
        let mut updates = Vec::new();
        for (turn, pair) in turns
            .windows(2)
            .enumerate()
            .filter(|(_, pair)| pair.iter().all(|own| own.accepted().count() == 1))
        {
            if let ([Action::Submit(request)], [Action::Update(update)]) = (pair[0].actions, pair[1].actions)
                && let Some(request) = merged(request, update, offers)
            {
                self.hidden.push((request.job, turn..turn + 1));
                self.passing.push(turn..turn + 1);
                self.calls[turn - 1].actions = vec![Action::Submit(Box::new(request))];
                updates.push(turn + 1);
            }
        }
        self.leave_out(turns, |turn, _, _| updates.contains(&turn))
    }

    fn leave_out_passers_by(&mut self, turns: &[Turn]) -> bool {
        let all =
            || turns.iter().enumerate().flat_map(|(turn, own)| own.answered().map(move |pair| (turn, pair)));
        for (came, (action, is_accepted)) in all() {
            let Action::Submit(request) = action else { continue };
            // A reservation stays while a job names it.
            if !is_accepted || !request.hold || request.array.is_some() || request.reservation.is_some() {
                continue;
            }
            let own: Vec<_> = all().filter(|(_, (action, _))| names_job(action, request.job)).collect();
            let keeps_it_held = |action: &Action| match action {
                Action::Update(update) => update.slurm.is_empty(),
                _ => matches!(action, Action::Hold(_) | Action::Cancel(_)),
            };
            let left =
                own.iter().find(|(_, (action, is_accepted))| *is_accepted && action.verb() == Verb::Cancel);
            if let Some((left, _)) = left.filter(|_| own.iter().all(|(_, (action, _))| keeps_it_held(action)))
            {
                self.hidden.push((request.job, 0..usize::MAX));
                self.passing.push(came..*left + 1);
            }
        }
        let jobs: Vec<Name> = self.hidden.iter().map(|(job, _)| *job).collect();
        self.leave_out(turns, |_, action, _| match action {
            Action::Submit(request) => jobs.contains(&request.job),
            _ => action.job().is_some_and(|job| jobs.contains(&job)),
        })
    }

    fn disguise(&mut self, turns: &[Turn]) -> bool {
        disguise::mask_cluster(&mut self.cluster);
        self.calls.insert(
            0,
            Call { turn: 0, at: turns[0].observation.now, actions: Vec::new(), places: Vec::new() },
        );
        for call in &mut self.calls {
            call.at = call.at + disguise::SHIFT;
            call.actions.iter_mut().for_each(disguise::mask);
        }
        turns.len() > 1
    }

    fn begin_where_emptied(&mut self, turns: &[Turn]) -> bool {
        let (mut picture, mut jobs, mut cut) = (Picture::default(), Vec::new(), None);
        let submits = |turn: &Turn| turn.accepted().any(|action| action.verb() == Verb::Submit);
        let is_as_declared =
            |turn: &&Turn| turn.actions.iter().all(|action| !LASTING.contains(&action.verb()));
        for (number, turn) in turns.iter().take_while(is_as_declared).enumerate() {
            picture.follow(turn.observation);
            jobs.extend(turn.observation.jobs.iter().map(|view| view.job));
            if !jobs.is_empty() && picture.is_emptied() && turns.get(number + 1).is_some_and(submits) {
                cut = Some((number, jobs.clone()));
            }
        }
        let Some((first, jobs)) = cut else { return false };
        let is_of_before = |action: &Action| jobs.iter().any(|&job| names_job(action, job));
        let later = self.calls.drain(first..).take_while(|call| !call.actions.iter().any(is_of_before));
        let wait =
            Call { turn: first, at: turns[first].observation.now, actions: Vec::new(), places: Vec::new() };
        self.calls = [wait].into_iter().chain(later).collect();
        self.hidden = jobs.into_iter().map(|job| (job, 0..usize::MAX)).collect();
        self.first = first;
        true
    }
}
