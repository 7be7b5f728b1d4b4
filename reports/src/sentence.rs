//! The plain sentence that opens a finding: what happened, to whose job.

use schedcheck_judge::Symptom;
use schedcheck_models::{Action, BookEntry, BufferId, Name, Occasion, Step, Subject, Violation};

use crate::Finding;
use crate::wording::cut;

const MOST_SYMPTOM_CHARS: usize = 120;

/// By invariant. `{job}` is the first job concerned, and `{it}` the first subject of any kind.
#[rustfmt::skip]
const HAPPENED: &[(&str, &str)] = &[
    ("plan.no-slip", "{job} lost the start that it had been promised"),
    ("plan.kept", "{job} did not start when it had been promised to"),
    ("plan.feasible", "{job} was promised a start that cannot happen"),
    ("plan.progress", "{job} did not get nodes that were free for it"),
    ("plan.order", "{job} was overtaken by a job that ranks below it"),
    ("plan.priority", "{job} got a priority that goes against the weights"),
    ("plan.earliest", "{job} was not promised the start that it could have: {symptom}"),
    ("plan.backfill", "{job} was kept from free nodes that no higher job could use meanwhile"),
    ("plan.cut-limit", "{job} was given less time than it could have had: {symptom}"),
    ("plan.preemption", "preemption went wrong for {job}: {symptom}"),
    ("counter.matches-jobs", "the scheduler miscounted what jobs hold of {it}: {symptom}"),
    ("counter.no-underflow", "one of the scheduler's counters went below zero: {symptom}"),
    ("alloc.capacity", "jobs were given more {symptom} than {it} has"),
    ("alloc.as-requested", "{job} did not get what it asked for: {symptom}"),
    ("alloc.usable-nodes", "a job was on {it}, which is out of service"),
    ("alloc.exclusive", "a node that one job should have alone was shared, which concerns {it}"),
    ("job.transition", "{job} was left in the wrong state: {symptom}"),
    ("job.not-lost", "the scheduler lost track of {job}: {symptom}"),
    ("job.time-limit", "{job} was not held to its own time limit: {symptom}"),
    ("job.eligible", "{job} {symptom}"),
    ("job.due", "{job} did not get what was due to it: it {symptom}"),
    ("job.record", "the record of {job} did not tell what had happened: {symptom}"),
    ("command.answer", "the scheduler gave a wrong answer: {symptom}"),
    ("job.preemption", "{job} was kept off its nodes without need: {symptom}"),
    ("job.health-check", "the health check after {job} went wrong: {symptom}"),
    ("node.state", "{it} was shown in the wrong state: {symptom}"),
    ("node.service", "{it} was not in the state that it had been put in: {symptom}"),
    ("state.preserved", "{it} did not stay as it was: {symptom}"),
    ("state.refusal", "{it} was changed although the command was refused"),
    ("state.reads-back", "{it} did not have the settings that it was given: {symptom}"),
    ("order.node-set", "the scheduler contradicted itself on the nodes of {it}"),
    ("order.node-query", "the accounting database answered wrongly whether {job} ran on a node: {symptom}"),
    ("width.round-trip", "a large number did not survive in {it}: {symptom}"),
    ("limit.usage", "{job} got past a limit of {it}: {symptom}"),
    ("limit.partition", "{job} got past a rule of its partition: {symptom}"),
    ("limit.array-throttle", "{job} ran beyond the throttle of its array"),
    ("reservation.owners", "{job} was on the wrong side of a reservation: {symptom}"),
    ("reservation.nodes", "{it} had the wrong nodes: {symptom}"),
    ("reservation.lifetime", "{it} did not last as long as it should: {symptom}"),
    ("accounting.jobs", "the accounting database had a wrong record of {job}: {symptom}"),
    ("accounting.events", "the accounting database was wrong in {it}: {symptom}"),
    ("accounting.closed", "the accounting database changed the past in {it}"),
    ("accounting.rollup", "the usage report had a wrong figure: {symptom}"),
    ("accounting.possible", "the usage report did not add up: {symptom}"),
    ("accounting.associations", "users were charged wrongly: {symptom}"),
    ("buffer.rounding", "the buffer of {job} was ordered wrongly: {symptom}"),
    ("buffer.matches-back-end", "the scheduler disagreed with the back end about {it}: {symptom}"),
    ("buffer.pools-add-up", "the scheduler miscounted the buffer space of {it}: {symptom}"),
    ("buffer.stage-order", "the data of {job} was staged out of order: {symptom}"),
    ("buffer.no-leak", "the buffer of {job} was never given back"),
    ("buffer.persistent", "a persistent buffer was mishandled, which concerns {it}: {symptom}"),
    ("buffer.progress", "{job} did not get buffer space that was free for it: {symptom}"),
    ("buffer.space-kept", "{job} lost its buffer space to a job that ranks below it"),
    ("tool.answers", "the buffer tool, and not the scheduler, gave no good answer: {symptom}"),
    ("tool.sizes", "the buffer tool, and not the scheduler, got a buffer wrong: {symptom}"),
    ("tool.capacity", "the buffer tool, and not the scheduler, miscounted its space: {symptom}"),
    ("tool.teardown", "the buffer tool, and not the scheduler, did not clean up: {symptom}"),
    ("block.geometry", "a block that the machine cannot have was made for {it}: {symptom}"),
    ("block.exclusive", "compute nodes were given out twice, which concerns {it}: {symptom}"),
    ("block.wiring", "a block took cables that it may not have, which concerns {it}: {symptom}"),
    ("block.sub-block", "{job} got a wrong part of its block: {symptom}"),
    ("block.as-requested", "{job} did not get the block that it asked for: {symptom}"),
    ("block.layout", "the blocks did not follow the layout, which concerns {it}: {symptom}"),
    ("block.state", "a block was in the wrong state, which concerns {it}: {symptom}"),
    ("twin.restart", "{it} was not as it is without the restart: {symptom}"),
    ("twin.reconfigure", "{it} was not as it is without the reconfigure: {symptom}"),
    ("twin.failover", "{it} was not as it is without the failover: {symptom}"),
    ("twin.refusal", "{it} was not as it is without the refused commands: {symptom}"),
    ("twin.update", "{it} was not as it is when the job is submitted with that value: {symptom}"),
    ("twin.passer-by", "{it} was not as it is without the held job: {symptom}"),
    ("twin.names", "{it} was not as it is with other node names on another day: {symptom}"),
    ("twin.emptied", "{it} was not as it is on a fresh cluster: {symptom}"),
    ("twin.race", "{it} ended as in no order of the commands, when they raced: {symptom}"),
    ("target.alive", "the scheduler stopped serving all jobs: {symptom}"),
    (Violation::EXPECT, "{it} was not as the scenario expects: {symptom}"),
];

/// A few symptoms do not fit the sentence of their invariant.
fn template(violation: &Violation) -> &'static str {
    match Symptom::read(&violation.invariant, &violation.signature.symptom) {
        Some(Symptom::CpuGivenTwice) => "two jobs were given the same CPU of {it}",
        Some(Symptom::GpuGivenTwice) => "two jobs were given the same GPU of {it}",
        Some(Symptom::TooManyForAJob(_)) => "{job} was given more than a limit allows: {symptom}",
        Some(Symptom::GraceTimeCutShort) => "{job} was stopped before its grace time was over",
        Some(Symptom::HeavierNodeThanNeeded) => "{job} was given a heavier node than it needed",
        _ if violation.is_custom() => "{it} broke the check {invariant}: {observed}",
        _ => {
            let row = HAPPENED.iter().find(|(id, _)| *id == violation.invariant);
            row.map_or("a rule was broken for {it}: {symptom}", |(_, template)| template)
        }
    }
}

fn job_of(subject: &Subject) -> Option<Name> {
    match *subject {
        Subject::Job(job)
        | Subject::Buffer(BufferId::Job(job))
        | Subject::Books(BookEntry::Records { job } | BookEntry::Lookup { job, .. }) => Some(job),
        _ => None,
    }
}

/// With its user, if the scenario names one.
fn owned(steps: &[Step], job: Name) -> String {
    let user = steps.iter().flat_map(Step::actions).find_map(|action| match action {
        Action::Submit(request) if request.makes(job) => request.user,
        _ => None,
    });
    user.map_or(format!("job {job}"), |user| format!("{user}'s job {job}"))
}

/// Names the job that the step acted on, unless that is `named` anyway.
fn occasion(violation: &Violation, steps: &[Step], named: Option<Name>) -> String {
    let Some(step) = violation.step else { return "On the fresh cluster".into() };
    let command = |occasion: &Occasion| match occasion {
        Occasion::Accepted(verb) => Some(format!("`{verb}`")),
        Occasion::Refused(verb) => Some(format!("a refused `{verb}`")),
        Occasion::Time | Occasion::Audit => None,
    };
    let commands: Vec<String> = violation.signature.after.iter().filter_map(command).collect();
    if commands.is_empty() {
        return format!("At {}", violation.time);
    }
    let acted_on = match steps.get(step).map(Step::actions) {
        Some([Action::Submit(request)]) => Some(request.job),
        Some([action]) => action.job(),
        _ => None,
    };
    let of = acted_on.filter(|&job| Some(job) != named).map(|job| format!(" of {}", owned(steps, job)));
    format!("After {}{} at {}", commands.join(" and "), of.unwrap_or_default(), violation.time)
}

pub(crate) fn sentence(Finding { violation, played, recorded, .. }: &Finding) -> String {
    // A postmortem's scenario has other users.
    let steps = if recorded.is_some() { &[][..] } else { &played.steps };
    let mut named = None;
    let mut name = |job| owned(steps, *named.insert(job));
    let fill = |part: &str| match (part, violation.subjects.first()) {
        ("job", _) => violation.subjects.iter().find_map(job_of).map_or("a job".into(), &mut name),
        ("it", Some(Subject::Job(job))) => name(*job),
        ("it", Some(Subject::Books(BookEntry::Usage { .. }))) => "the usage report".into(),
        ("it", subject) => subject.map_or("the cluster".into(), Subject::to_string),
        ("symptom", _) => cut(&violation.signature.symptom, MOST_SYMPTOM_CHARS),
        ("invariant", _) => violation.invariant.clone(),
        ("observed", _) => cut(violation.observed.trim_end_matches('.'), MOST_SYMPTOM_CHARS),
        (words, _) => words.into(),
    };
    let happened: String = template(violation).split(['{', '}']).map(fill).collect();
    let when =
        recorded.as_ref().map_or_else(|| occasion(violation, steps, named), |own| format!("At {}", own.date));
    format!("{when}, {happened}.")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_invariant_has_a_sentence() {
        let ids = schedcheck_judge::INVARIANTS.iter().map(|invariant| invariant.id);
        let worded: BTreeSet<&str> = HAPPENED.iter().map(|(id, _)| *id).collect();
        assert_eq!(worded, ids.chain([Violation::EXPECT]).collect());
    }
}
