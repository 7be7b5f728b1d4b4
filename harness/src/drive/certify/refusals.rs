//! Refusals that a profile does not take. A target could otherwise turn down the steps that show its faults.

use schedcheck_models::Capabilities;
use schedcheck_reference::Reference;

use crate::drive::demands::ALWAYS_POSSIBLE;
use crate::drive::examine::Case;
use crate::runner;

pub(super) fn unfounded(case: &Case, capabilities: &Capabilities) -> Vec<String> {
    let exchanges = case.outcome.history.iter().flat_map(|history| &history.exchanges);
    let answers = exchanges.flat_map(|exchange| exchange.actions.iter().zip(&exchange.replies));
    let refused =
        answers.filter(|(action, reply)| ALWAYS_POSSIBLE.contains(&action.verb()) && !reply.is_accepted());
    let mut found: Vec<String> =
        refused.map(|(action, _)| format!("it refused `{}`", action.verb())).collect();
    // A written scenario means each of its steps, unless a sound scheduler refuses it too.
    if let Some(source) = case.source.filter(|_| !case.outcome.refused.is_empty()) {
        let sound =
            runner::play(&mut Reference::new(None), capabilities, case.scenario, &mut |_| false).refused;
        let own = case.outcome.refused.iter().find(|own| sound.iter().all(|other| other.step != own.step));
        found.extend(own.map(|own| format!("it refused step {} of {source}: {}", own.step + 1, own.why)));
    }
    found
}
