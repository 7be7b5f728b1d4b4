//! The history's reservations. A hold is one occurrence of one, for as long as nothing about it changed.

use super::span::{Span, Window};
use super::timing::Timing;
use crate::World;
use crate::catalog::AccountingExcuse;
use crate::invariants::scene::Scene;
use schedcheck_models::{Name, NameSet, ReservationFlag, ReservationView, Seconds, Subject};

pub(super) struct Hold {
    pub view: ReservationView,
    pub span: Span,
    /// Each node, with its CPUs.
    pub nodes: Vec<(Name, u64)>,
    /// The reservation was changed after it had started, at either end of this hold.
    pub was_changed: bool,
    /// The scheduler has exchanged a node of the reservation by itself, now or before.
    pub was_swapped: bool,
    /// Why it may count, if it need not.
    pub excuse: Option<AccountingExcuse>,
    /// The earliest times at which commands gave it a start and an end that lay in the past.
    pub backdated: [Option<Seconds>; 2],
    is_current: bool,
}

impl Hold {
    pub fn has(&self, flag: ReservationFlag) -> bool {
        self.view.flags.contains(&flag)
    }

    /// The time after maintenance in which the scheduler may not have noticed its end.
    pub fn aftermath(&self, resolution: Seconds) -> Option<Span> {
        let end = self.span.end;
        let lasted = self.has(ReservationFlag::Maint) && !self.span.maybe().is_empty();
        lasted.then(|| Span::somewhere_in(Window { latest: end.latest + resolution, ..end }))
    }
}

#[derive(Default)]
pub(super) struct Holds {
    pub all: Vec<Hold>,
    /// The earliest time at which a command has moved an edge of a reservation into the past.
    pub revised_from: Option<Seconds>,
    /// A crash has undone something about these, so the database may know them as they were.
    undone: NameSet,
    swapped: NameSet,
}

impl Holds {
    pub fn follow(&mut self, scene: &Scene, timing: Timing) {
        // A scheduler acts on an edge when it next looks, which may be later in the moment.
        for hold in self.all.iter_mut().filter(|hold| hold.is_current) {
            for edge in [&mut hold.span.start, &mut hold.span.end] {
                if (timing.moment.earliest + Seconds(1)..=timing.moment.latest).contains(&edge.latest) {
                    edge.latest = timing.moment.latest;
                }
            }
        }
        let mut changed = scene.change.reservations.values().flatten();
        let may_have_purged = changed.any(|before| before.flags.contains(&ReservationFlag::PurgeComp));
        for (&name, before) in &scene.change.reservations {
            let view = scene.world.reservation(name);
            let commands = scene.accepted().filter(|action| action.reservation() == Some(name)).count();
            let is_same = before.as_ref().map(essence) == view.map(essence);
            // A purge comes at no known time, and may free a node in the place of a lost one.
            let may_have_swapped =
                may_have_purged && before.as_ref().is_some_and(|before| awaits_spare(scene, before));
            if commands > 1 || (may_have_swapped && !is_same) {
                self.add_unseen(scene, name, if may_have_swapped { timing.moment } else { timing.commands });
            } else if is_same {
                continue;
            }
            if !is_same && timing.may_undo(scene.world, Subject::Reservation(name)) {
                self.undone.insert(name);
            }
            let had: Option<NameSet> =
                before.as_ref().map(|before| before.nodes.names.iter().copied().collect());
            let is_new = |node| had.as_ref().is_some_and(|had| !had.contains(node));
            if commands == 0 && view.is_some_and(|view| view.nodes.names.iter().any(is_new)) {
                self.swapped.insert(name);
            }
            let when = if commands > 0 || scene.rebuilt { timing.commands } else { timing.moment };
            let was_changed = self.close(name, view, when, commands > 0);
            if let Some(view) = view {
                self.open(scene.world, before.as_ref(), view, when, was_changed);
            }
        }
    }

    /// Returns whether the reservation had started and goes on as another hold.
    fn close(&mut self, name: Name, next: Option<&ReservationView>, when: Window, commanded: bool) -> bool {
        let mut was_changed = false;
        let is_undone = self.undone.contains(&name);
        for hold in self.all.iter_mut().filter(|hold| hold.view.reservation == name) {
            if std::mem::take(&mut hold.is_current) {
                let ran_out = !commanded && hold.view.end <= when.latest;
                if !is_undone && (!ran_out || hold.has(ReservationFlag::PurgeComp)) {
                    hold.span.end = hold.span.end.first_of(when);
                }
                let recurs = !commanded && next.is_some_and(|next| next.end != hold.view.end);
                was_changed = next.is_some() && !recurs && hold.view.start <= when.latest;
                hold.was_changed |= was_changed;
            }
            // A reservation that is cut short may end in the past.
            let cut = next.map(|next| next.end).filter(|&end| commanded && end < when.latest);
            hold.excuse = hold.excuse.or(is_undone.then_some(AccountingExcuse::UndoneByCrash));
            if cut.is_some_and(|end| end < hold.span.end.earliest) {
                hold.backdated[1].get_or_insert(hold.span.end.earliest);
            }
            if let Some(end) = cut.or(is_undone.then_some(hold.view.start)) {
                hold.span.end.earliest = hold.span.end.earliest.min(end);
                self.revised_from = Some(self.revised_from.map_or(end, |from| from.min(end)));
            }
        }
        was_changed
    }

    fn open(
        &mut self,
        world: &World,
        before: Option<&ReservationView>,
        view: &ReservationView,
        when: Window,
        was_changed: bool,
    ) {
        let mut span = Span { start: when.not_before(view.start), end: Window::at(view.end) };
        let mut backdated = None;
        if view.start < when.earliest && before.is_none_or(|before| before.start != view.start) {
            backdated = Some(std::mem::replace(&mut span.start.earliest, view.start));
            self.revised_from = Some(self.revised_from.map_or(view.start, |from| from.min(view.start)));
        }
        let is_undone = self.undone.contains(&view.reservation);
        if is_undone {
            span.doubt();
        }
        let hold = |span, is_current| Hold {
            view: view.clone(),
            span,
            nodes: sized(world, &view.nodes.names),
            was_changed,
            was_swapped: self.swapped.contains(&view.reservation),
            excuse: is_undone.then_some(AccountingExcuse::UndoneByCrash),
            backdated: [backdated, None],
            is_current,
        };
        if before.zip(view.period()).is_some_and(|(before, period)| before.end + period < view.end) {
            // Occurrences have come and gone unseen.
            self.all.push(hold(Span::somewhere_in(when), false));
        }
        self.all.push(hold(span, true));
    }

    /// Between two changes in one moment, a reservation may have had any nodes and owners.
    fn add_unseen(&mut self, scene: &Scene, reservation: Name, when: Window) {
        let current =
            self.all.iter_mut().filter(|hold| hold.is_current && hold.view.reservation == reservation);
        current.for_each(|hold| hold.span.end.earliest = hold.span.end.earliest.min(when.earliest));
        let cluster = &scene.world.cluster;
        for flags in [Vec::new(), vec![ReservationFlag::Maint]] {
            self.all.push(Hold {
                view: ReservationView {
                    reservation,
                    users: cluster.users.clone(),
                    flags,
                    ..Default::default()
                },
                span: Span::somewhere_in(when),
                nodes: sized(scene.world, &cluster.node_names().collect::<Vec<_>>()),
                was_changed: true,
                was_swapped: false,
                excuse: Some(AccountingExcuse::ReservationChangedUnseen),
                backdated: [None; 2],
                is_current: false,
            });
        }
    }

    pub fn forget(&mut self, time: Seconds) {
        self.all.retain(|hold| hold.is_current || hold.span.end.latest >= time);
    }
}

fn awaits_spare(scene: &Scene, view: &ReservationView) -> bool {
    let is_lost = |&node: &Name| scene.world.node(node).is_none_or(|node| !node.is_in_service());
    view.flags.contains(&ReservationFlag::ReplaceDown) && view.nodes.names.iter().any(is_lost)
}

fn sized(world: &World, nodes: &[Name]) -> Vec<(Name, u64)> {
    nodes.iter().filter_map(|&node| Some((node, world.node(node)?.capacity.cpus))).collect()
}

fn essence(view: &ReservationView) -> impl PartialEq + '_ {
    (view.start, view.end, &view.nodes.names, &view.users, &view.flags)
}
