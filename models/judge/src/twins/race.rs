//! The twin in which commands race, and the orders of them with one of which it must agree.

use super::picture::Picture;
use super::{Call, SecondPlay, Turn};
use schedcheck_models::{Action, FieldValue, Reply, Role, Seconds};

/// Their orders grow as the factorial, and each takes a play.
pub(crate) const MOST_RACERS: usize = 3;

fn permutations(places: &[usize]) -> Vec<Vec<usize>> {
    if places.len() < 2 {
        return vec![places.to_vec()];
    }
    let beginning_with = |first: usize| {
        let rest = [&places[..first], &places[first + 1..]].concat();
        permutations(&rest).into_iter().map(move |rest| [vec![places[first]], rest].concat())
    };
    (0..places.len()).flat_map(beginning_with).collect()
}

fn picture(turns: &[Turn]) -> Picture {
    let mut picture = Picture::default();
    turns.iter().for_each(|turn| picture.follow(turn.observation));
    picture
}

impl SecondPlay {
    /// Ends the play with the last call whose actions can race. Returns whether there is one.
    pub(super) fn race_at_last(&mut self) -> bool {
        let is_race = |call: &Call| {
            (2..=MOST_RACERS).contains(&call.actions.len()) && call.actions.iter().all(Action::may_race)
        };
        let Some(last) = self.calls.iter().rposition(is_race) else { return false };
        self.calls.truncate(last + 1);
        (self.races, self.first) = (true, self.calls[last].turn);
        true
    }

    /// Each order of the racing actions but the written one, the likeliest first. `replies` are those of the race.
    pub fn orders(&self, replies: &[Reply]) -> Vec<SecondPlay> {
        let Some((race, earlier)) = self.calls.split_last() else { return Vec::new() };
        let mut orders = permutations(&race.places);
        if race.actions.contains(&Action::Restart) && !replies.iter().all(Reply::is_accepted) {
            let heard: Vec<usize> =
                race.places.iter().copied().filter(|&place| replies[place].is_accepted()).collect();
            orders.extend(permutations(&heard));
        }
        let whole = orders.iter().skip(1).map(|order| vec![&order[..]]);
        let parted =
            orders.iter().flat_map(|order| (1..order.len()).map(|pass| vec![&order[..pass], &order[pass..]]));
        let play = |parts: Vec<&[usize]>| {
            let call = |places: &[usize]| Call {
                actions: places.iter().map(|&place| race.actions[place].clone()).collect(),
                places: places.to_vec(),
                ..race.clone()
            };
            let calls = earlier.iter().cloned().chain(parts.into_iter().map(call)).collect();
            SecondPlay { calls, races: false, ..self.clone() }
        };
        whole.chain(parted).map(play).collect()
    }

    /// Whether this order, which was answered with `turns`, took all that the race did and ended as it did.
    pub fn ends_as(&self, turns: &[Turn], raced: &[Turn], slack: Seconds) -> bool {
        let Some(race) = raced.last().filter(|_| turns.len() == self.calls.len() + 1) else { return false };
        let last = self.calls.iter().zip(&turns[1..]).filter(|(call, _)| call.turn == self.first);
        let mut answers = last.flat_map(|(call, turn)| call.places.iter().zip(turn.replies));
        let is_close = |values: &[Option<FieldValue>; 2]| match values {
            [Some(FieldValue::Instant { at: own }), Some(FieldValue::Instant { at: other })] => {
                own.0.abs_diff(other.0) <= slack.0
            }
            _ => false,
        };
        let mismatches = picture(turns).mismatches(&picture(raced));
        answers.all(|(&place, reply)| reply.is_accepted() || !race.replies[place].is_accepted())
            && mismatches.iter().all(|own| {
                matches!(own.role, Role::Passing | Role::Serial)
                    || own.name == "accruing"
                    || is_close(&own.values)
            })
    }

    /// Whether the two plays showed the same before the race.
    pub fn began_as(&self, turns: &[Turn], raced: &[Turn], slack: Seconds) -> bool {
        let before = SecondPlay { calls: self.calls[..self.calls.len() - 1].to_vec(), ..self.clone() };
        before.ends_as(&turns[..self.first], &raced[..self.first], slack)
    }
}
