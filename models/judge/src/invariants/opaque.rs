//! Which checks an opaque option or event waives: those of the aspects that it disturbs, on the subjects that it reaches.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::scene::Scene;
use crate::catalog::{Excuse, Granted, Id, OptionExcuse, Symptom, Tally};
use crate::{Job, World};
use schedcheck_models::{
    Action, Aspect, BookEntry, Cluster, Filtered, Holder, JobState, Name, Offer, Scope, Subject, Verb, those,
};

#[derive(Default)]
pub(super) struct Waivers {
    offers: Arc<[Offer]>,
    /// The keys of the options that each subject was given.
    keys: BTreeSet<(Subject, String)>,
    disturbed: BTreeSet<(Subject, Aspect)>,
    /// For good, as an option's effect outlasts the moment.
    lasting: BTreeSet<(Subject, OptionExcuse)>,
    /// The nodes of some jobs, while those are there.
    shared: BTreeSet<Subject>,
    /// The jobs whose commands a site's script has refused in this moment.
    turned_away: Vec<Subject>,
    granted: Option<Granted>,
}

/// What an action's options are given to.
pub(crate) fn holders(action: &Action) -> Vec<Subject> {
    match action {
        Action::Submit(request) => request.each_job().map(Subject::Job).collect(),
        Action::UpdateNode(update) => update.nodes.iter().copied().map(Subject::Node).collect(),
        Action::UpdatePartition(update) => vec![Subject::Partition(update.name)],
        Action::SetLimits(update) => {
            vec![Subject::Scope(Scope { qos: update.qos, account: update.account, user: None })]
        }
        Action::Event(event) if event.holder() == Holder::Event => vec![Subject::Controller],
        Action::Event(event) if event.job.is_none() => {
            event.nodes.iter().copied().map(Subject::Node).collect()
        }
        _ => action
            .job()
            .map(Subject::Job)
            .into_iter()
            .chain(action.reservation().map(Subject::Reservation))
            .collect(),
    }
}

fn reaches(world: &World, holder: Subject, job: &Job, nodes_before: &[Name]) -> bool {
    let terms = job.terms();
    match holder {
        // A change to one task may be made to its whole array.
        Subject::Job(name) => job.request.makes(name),
        Subject::Node(name) => {
            // A job that waits may have come and gone within a moment.
            job.is(JobState::Pending) || job.view.occupied().contains(&name) || nodes_before.contains(&name)
        }
        Subject::Partition(name) => terms.partitions.contains(&name) || job.request.partition.contains(&name),
        Subject::Reservation(name) => [terms.reservation, job.request.reservation].contains(&Some(name)),
        Subject::Scope(scope) => world.scopes(terms).contains(&scope),
        _ => true,
    }
}

impl Waivers {
    pub fn new(offers: &Arc<[Offer]>, cluster: &Cluster) -> Waivers {
        let given = cluster.options().filter_map(|option| Offer::find(offers, Holder::Cluster, &option));
        // What a timer of the cluster changes is in the target's promises.
        let aspects = given.flat_map(|offer| &offer.disturbs).filter(|&&aspect| aspect != Aspect::Timing);
        let disturbed = aspects.map(|&aspect| (Subject::Controller, aspect)).collect();
        Waivers { offers: offers.clone(), disturbed, ..Waivers::default() }
    }

    /// What a site's script changes in a request counts as an option of that request.
    #[inline]
    pub fn follow_script(&mut self, actions: &[Action], filtered: &[Filtered]) {
        self.turned_away.clear();
        for Filtered { job, refused, disturbs, .. } in filtered {
            let is_its = |action: &&Action| matches!(action, Action::Submit(own) if Some(own.job) == *job);
            for holder in actions.iter().filter(is_its).flat_map(holders).chain(job.map(Subject::Job)) {
                self.turned_away.extend(refused.then_some(holder));
                self.disturbed.extend(disturbs.iter().filter(|_| !refused).map(|&aspect| (holder, aspect)));
            }
        }
    }

    /// A refused command counts too, as it may have been done in part. That is for `twin.refusal` to find.
    #[inline]
    pub fn follow(&mut self, scene: &Scene) {
        for action in scene.actions {
            for offer in action.offers(&self.offers).filter_map(|(_, offer)| offer) {
                for holder in holders(action) {
                    self.keys.insert((holder, offer.key.to_lowercase()));
                    self.disturbed.extend(offer.disturbs.iter().map(|&aspect| (holder, aspect)));
                }
            }
        }
        if !self.disturbed.is_empty() {
            self.shared.clear();
            self.disturbed
                .clone()
                .into_iter()
                .for_each(|(holder, aspect)| self.spread(scene, holder, aspect));
        }
    }

    fn spread(&mut self, scene: &Scene, holder: Subject, aspect: Aspect) {
        let world = scene.world;
        let live = world.live.iter().map(|&id| (&world.jobs[id], Default::default()));
        let changed = scene.jobs().map(|(job, changed)| {
            (job, changed.before.iter().flat_map(|view| view.occupied().to_vec()).collect())
        });
        let jobs: Vec<(&Job, Vec<_>)> = live.chain(changed).collect();
        let own: Vec<_> = jobs.iter().filter(|(job, before)| reaches(world, holder, job, before)).collect();
        let mut waive = |subject, excuse| _ = self.lasting.insert((subject, excuse));
        let is_of_nodes = matches!(holder, Subject::Node(_) | Subject::Reservation(_));
        for (job, _) in &jobs {
            let is_rival = |other: &Job| {
                world.compete(other.terms(), job.terms())
                    || job
                        .request
                        .dependency
                        .iter()
                        .any(|on| on.job == other.name() || on.job == other.request.job)
            };
            if is_of_nodes || own.iter().any(|(other, _)| is_rival(other)) {
                waive(job.subject(), OptionExcuse::Start);
            }
        }
        for excuse in [OptionExcuse::Answer, OptionExcuse::Stranded] {
            own.iter().for_each(|(job, _)| waive(job.subject(), excuse));
        }
        let all_nodes = || world.nodes.values().map(|node| Subject::Node(node.view.node));
        let excuse = match aspect {
            Aspect::Start | Aspect::Timing | Aspect::Books => return,
            Aspect::Size => OptionExcuse::Size,
            Aspect::Sharing => OptionExcuse::Sharing,
            Aspect::Life => OptionExcuse::Life,
            Aspect::Limits | Aspect::Unseen => OptionExcuse::Limits,
            Aspect::Reserved => OptionExcuse::Reserved,
            Aspect::Service => OptionExcuse::Service,
        };
        match (holder, aspect) {
            (Subject::Partition(_), _) => {}
            (Subject::Controller, Aspect::Service) => all_nodes().for_each(|node| waive(node, excuse)),
            (Subject::Controller, Aspect::Reserved) => {
                world.reservations.keys().for_each(|&name| waive(Subject::Reservation(name), excuse));
            }
            (_, Aspect::Unseen) => self.shared.extend(all_nodes()),
            (Subject::Controller, _) => {}
            _ => waive(holder, excuse),
        }
        if aspect == Aspect::Service {
            // A reservation may replace a node that seems to be out of service.
            world
                .reservations
                .keys()
                .for_each(|&name| waive(Subject::Reservation(name), OptionExcuse::Reserved));
        }
        if let (Subject::Reservation(name), Aspect::Size) = (holder, aspect) {
            // It may hold only a part of each node, and leave the rest to any job.
            let is_its =
                |node: &Name| world.reservation(name).is_some_and(|view| view.nodes.names.contains(node));
            let beside = jobs.iter().filter(|(job, _)| job.view.nodes.names.iter().any(is_its));
            beside.for_each(|(job, _)| waive(job.subject(), OptionExcuse::Reserved));
        }
        if let Subject::Node(node) = holder {
            waive(Subject::Books(BookEntry::Events { node }), OptionExcuse::Books);
        }
        for (job, before) in own {
            waive(Subject::Books(BookEntry::Records { job: job.name() }), OptionExcuse::Books);
            if aspect != Aspect::Service {
                waive(job.subject(), excuse);
            }
            if aspect == Aspect::Sharing {
                self.shared
                    .extend(before.iter().chain(job.view.occupied().iter()).copied().map(Subject::Node));
            }
        }
        let weighs_usage = self.disturbed.contains(&(holder, Aspect::Books));
        let is_kin = |scope: &&Scope| match holder {
            // What weighs a job's usage does so in its account too.
            Subject::Scope(_) if weighs_usage && scope.qos.is_none() => true,
            // An account may have been moved under another.
            Subject::Scope(own) => own.qos == scope.qos,
            Subject::Job(name) => {
                world.job(name).is_some_and(|job| world.scopes(job.terms()).contains(scope))
            }
            _ => true,
        };
        for &scope in world.usage.keys().filter(|_| excuse == OptionExcuse::Limits).filter(is_kin) {
            waive(Subject::Scope(scope), excuse);
        }
    }

    /// Whether a check that has failed is waived, which is then counted.
    pub fn waive(&mut self, id: Id, symptom: &Symptom, subjects: &[Subject]) -> bool {
        let is_of_cluster = |wanted: &[Aspect]| {
            wanted.iter().any(|&aspect| self.disturbed.contains(&(Subject::Controller, aspect)))
        };
        let on = |subject: Subject| {
            let own =
                self.lasting.iter().filter(move |(waived, _)| *waived == subject).map(|(_, excuse)| *excuse);
            let is_of_books = match subject {
                Subject::Books(_) if is_of_cluster(&[Aspect::Books, Aspect::Unseen, Aspect::Service]) => true,
                Subject::Books(BookEntry::Usage { .. }) => {
                    self.lasting.iter().any(|(_, excuse)| *excuse == OptionExcuse::Books)
                }
                _ => false,
            };
            own.chain(those([
                (OptionExcuse::Sharing, self.shared.contains(&subject)),
                (OptionExcuse::Books, is_of_books),
                (OptionExcuse::Answer, self.turned_away.contains(&subject)),
            ]))
        };
        let of_all = those([
            // A cluster that refuses a job has no subject.
            (
                OptionExcuse::Start,
                subjects.is_empty() && !(self.disturbed.is_empty() && self.turned_away.is_empty()),
            ),
            (
                OptionExcuse::Answer,
                self.disturbed.iter().any(|(holder, _)| !matches!(holder, Subject::Job(_))),
            ),
        ]);
        let mut excuses = subjects.iter().copied().flat_map(on).chain(of_all).map(Excuse::from);
        let strands = matches!(
            symptom,
            Symptom::HeldWithoutACause
                | Symptom::NoEffect(Verb::Release)
                | Symptom::Uncaused(JobState::Pending, JobState::Failed)
        );
        let covers = |excuse: &Excuse| {
            excuse.ids().contains(&id) && (strands || *excuse != OptionExcuse::Stranded.into())
        };
        let Some(excuse) = excuses.find(covers) else { return false };
        self.granted.get_or_insert_with(|| Granted::to(&BTreeSet::new())).grant(id, excuse)
    }

    pub fn add_to(&self, tally: &mut Tally) {
        self.granted.iter().for_each(|granted| tally.merge(&Tally::default().with(granted)));
    }

    /// For a signature: the options of these subjects, and those of others.
    pub fn context<'a>(&'a self, subjects: &'a [Subject]) -> impl Iterator<Item = String> + 'a {
        self.keys.iter().map(|(holder, key)| option_word(key, *holder, subjects))
    }
}

pub(crate) fn option_word(key: &str, holder: Subject, subjects: &[Subject]) -> String {
    let is_own = holder == Subject::Controller || subjects.contains(&holder);
    format!("option {key}{}", if is_own { "" } else { " elsewhere" })
}
