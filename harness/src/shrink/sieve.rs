//! The first cuts where replays are dear. Each part of a scenario has a chance of being needed, and each replay
//! drops the parts that promise the most. One that fails raises their chances. This is probabilistic delta debugging.

use std::collections::HashMap;

use schedcheck_models::{Action, Scenario, Step};

use super::edit::Edit;
use super::forms::values_under;
use super::{Failure, Shrinker, steps, values};
use crate::scenario::{mentions, step_line};
use crate::yaml::Key;

/// How many steps and values a failure is taken to need beside its last step, until replays say more.
const NEEDED: f64 = 3.0;
const MOST_PRIOR: f64 = 0.7;
const CERTAIN: f64 = 0.999;

/// Cuts are applied in their order.
struct Part {
    /// The same after other parts have gone.
    name: String,
    /// How likely it is needed, against the others.
    weight: f64,
    cut: Edit,
}

type Chances = HashMap<String, f64>;

/// What is about the violation's subjects, is named in its signature or came just before it is likelier needed.
fn steps_of(Failure { scenario, violation }: &Failure, with_waits: bool) -> Vec<Part> {
    let mut subjects = steps::subjects_of(violation);
    let Some((last, earlier)) = scenario.steps.split_last() else { return Vec::new() };
    let own_jobs = Vec::from_iter(last.actions().iter().filter_map(steps::job_of));
    subjects.extend(own_jobs.iter().copied());
    let weight = |action: &Action| {
        let named = mentions(action).into_iter().flat_map(|mention| mention.names);
        let is_about = named.chain(steps::job_of(action)).any(|name| subjects.contains(&name));
        let is_signed = violation.signature.context.iter().any(|word| word.starts_with(action.verb().word()));
        (if is_about { 4.0 } else { 1.0 }) * if is_signed { 2.0 } else { 1.0 }
    };
    let (mut parts, mut jobs, mut repeats) = (Vec::new(), Vec::new(), HashMap::new());
    for (index, step) in
        earlier.iter().enumerate().rev().filter(|(_, step)| with_waits || !steps::is_wait(step))
    {
        let line = step_line(step);
        let name =
            format!("{line} {}", repeats.entry(line.clone()).and_modify(|count| *count += 1).or_insert(0));
        let recency = if index + 2 >= earlier.len() { 2.0 } else { 1.0 };
        let weight = step.actions().iter().map(weight).fold(1.0, f64::max) * recency;
        match step {
            Step::Do(Action::Submit(request)) => {
                let is_subject = request.job_names().iter().any(|job| subjects.contains(job));
                jobs.extend((!is_subject).then(|| Part {
                    name,
                    weight,
                    cut: Edit::DropJobs(vec![request.job]),
                }));
            }
            _ => parts.push(Part { name, weight, cut: Edit::drop_step(index) }),
        }
    }
    parts.into_iter().chain(jobs).collect()
}

/// The keys of actions, of the cluster and of its lists' items that may be left out.
fn keys_of(scenario: &Scenario) -> Vec<Part> {
    let of_steps = values_under(scenario, "steps").into_iter().filter(|(place, _)| place.0.len() == 4);
    let of_cluster =
        values_under(scenario, "cluster").into_iter().filter(|(place, _)| matches!(place.0.len(), 2 | 4));
    let places = of_steps.chain(of_cluster).map(|(place, _)| place);
    let parts = places.filter(|place| matches!(place.0.last(), Some(Key::Field(_)))).rev();
    let parts =
        parts.map(|place| Part { name: format!("{place:?}"), weight: 1.0, cut: values::removal([place]) });
    parts.filter(|part| part.cut.applied(scenario).is_some()).collect()
}

/// The places of the parts whose number, times the chance that none of them is needed, is greatest.
fn likeliest_cut(chances: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..chances.len()).filter(|&place| chances[place] < CERTAIN).collect();
    order.sort_by(|&a, &b| chances[a].total_cmp(&chances[b]));
    // One more part pays while it adds more to the number than it takes from the chance.
    let pays =
        |&(taken, &place): &(usize, &usize)| (taken + 1) as f64 * (1.0 - chances[place]) >= taken as f64;
    let mut cut: Vec<usize> = order.iter().enumerate().take_while(pays).map(|(_, &place)| place).collect();
    cut.sort_unstable();
    cut
}

impl Shrinker<'_> {
    fn sift(&mut self, known: &mut Chances, parts_of: impl Fn(&Failure) -> Vec<Part>) {
        let mut parts = parts_of(&self.best);
        while !self.is_spent() {
            let total: f64 = parts.iter().map(|part| part.weight).sum();
            let prior = |part: &Part| (NEEDED * part.weight / total).min(MOST_PRIOR);
            let chances = Vec::from_iter(
                parts.iter().map(|part| *known.entry(part.name.clone()).or_insert_with(|| prior(part))),
            );
            let cut = likeliest_cut(&chances);
            if cut.is_empty() {
                return;
            } else if self
                .attempt(&Edit::Several(cut.iter().map(|&place| parts[place].cut.clone()).collect()))
            {
                parts = parts_of(&self.best);
            } else {
                let some_is_needed = 1.0 - cut.iter().map(|&place| 1.0 - chances[place]).product::<f64>();
                known.extend(
                    cut.iter().map(|&place| (parts[place].name.clone(), chances[place] / some_is_needed)),
                );
            }
        }
    }

    /// Waits go after the other steps, as it is often their sum that matters.
    pub(super) fn sift_all(&mut self) {
        let known = &mut Chances::new();
        self.sift(known, |failure| steps_of(failure, false));
        self.pass(steps::one_wait);
        self.pass(|scenario| vec![Edit::Several(steps::merged_waits(scenario).into_iter().rev().collect())]);
        self.sift(known, |failure| steps_of(failure, true));
        self.pass(steps::split_togethers);
        self.sift(known, |failure| steps_of(failure, true));
        self.sift(known, |failure| keys_of(&failure.scenario));
    }
}
