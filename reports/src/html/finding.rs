//! The card of one finding, of one difference between two schedules, or of a scenario that has neither.

use std::sync::Arc;

use schedcheck_judge::{Invariant, Symptom};
use schedcheck_models::write::to_yaml;
use schedcheck_models::{Hostlist, Scenario, Subject, Violation};

use super::logs::Excerpts;
use super::parts::{badge, prose, severity_badge};
use super::stepper::{self, Side};
use super::story::{Mark, Story};
use crate::triage::Listed;
use crate::wording::{counted, cut, difference_sightings, few, headline, last_words, name_of, sightings};
use crate::{Difference, History, Markup, Passage, Run, ScenarioResult, Status, WaitingJob, markup};

/// A longer scenario, as of a whole trace, is only in its file.
const MOST_OFFERED_STEPS: usize = 10_000;
/// The bytes of logs on the card of a new finding or of a run's only scenario, and on any other.
const LOG_ROOM: [usize; 2] = [200_000, 20_000];

#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub is_open: bool,
    pub is_drawn: bool,
}

fn fact(label: &str, value: Markup) -> Markup {
    let has_value = !value.is_empty();
    markup!("<dt>{}</dt><dd>{}</dd>\n", label, value).when(has_value)
}

fn code(lines: impl IntoIterator<Item = impl std::fmt::Display>) -> Markup {
    let lines = Markup::lines(lines);
    markup!("<pre>{}</pre>", lines).when(!lines.is_empty())
}

/// The whole file. `steps` is its length, which a scenario that could not be read back lacks.
fn scenario(played: &Scenario, steps: usize, path: &Option<String>) -> Markup {
    let is_offered = played.steps.len() == steps && steps <= MOST_OFFERED_STEPS;
    let text = is_offered.then(|| {
        let text = Markup::lines(to_yaml(played).lines());
        markup!(r#"<button class="copy" type="button">Copy</button><pre class="scenario">{}</pre>"#, text)
    });
    let path = path.iter().map(|path| markup!("<span class=\"quiet\">{}</span>", path));
    fact("scenario", path.chain(text).collect())
}

fn contrast(sides: [(&str, Markup); 2]) -> Markup {
    let sides =
        sides.into_iter().map(|(label, text)| markup!("<div><dt>{}</dt><dd>{}</dd></div>", label, text));
    markup!("<dl class=\"contrast\">{}</dl>\n", sides.collect::<Markup>())
}

/// A log opens with the line that says why the scheduler ended.
fn observed(violation: &Violation) -> Markup {
    let all = Markup::lines(violation.observed.lines());
    if violation.observed.trim().lines().count() < 2 {
        return all;
    }
    let cause = last_words(&violation.observed, &violation.signature.symptom);
    markup!("<strong>{}</strong>\n<small>{}</small>", cause, all)
}

fn card(
    anchor: &str,
    class: &str,
    detail: Detail,
    title: Markup,
    parts: [Markup; 2],
    facts: Markup,
) -> Markup {
    markup!(
        "<details class=\"card{}\" id=\"{}\"{}>\n<summary>{}</summary>\n\
         <div class=\"body\">\n{}<dl class=\"facts\">\n{}</dl>\n</div>\n</details>\n",
        class,
        anchor,
        markup!(" open").when(detail.is_open),
        title,
        parts.into_iter().collect::<Markup>(),
        facts
    )
}

fn title(number: usize, sentence: &str, below: &str, badges: Markup) -> Markup {
    markup!(
        "<span class=\"folder\">#{}</span><div><h3>{}</h3><p class=\"source\">{}</p></div><span class=\"badges\">{}</span>",
        number,
        prose(sentence),
        below,
        badges
    )
}

/// In a `diff`, `--against` stands on the left.
fn played(
    run: Run,
    anchor: &str,
    detail: Detail,
    histories: &[Arc<History>],
    mark: &Mark,
    logged: Option<Excerpts>,
) -> Markup {
    let stories: Vec<Story> =
        histories.iter().filter(|_| detail.is_drawn).map(|history| Story::new(history, mark)).collect();
    let sides: Vec<Side> = match (&stories[..], run.diff) {
        ([own, other], Some(diff)) => {
            let (target, against) = if mark.is_of_against { (other, own) } else { (own, other) };
            let side = |story, option, declared, is_marked| Side {
                story,
                title: Some(format!("{option} {}", name_of(declared))),
                is_marked: is_marked || mark.step.is_some(),
            };
            vec![
                side(against, "--against", &diff.against, mark.is_of_against),
                side(target, "--target", &run.report.target, !mark.is_of_against),
            ]
        }
        ([own, twin], None) => [(twin, "The twin"), (own, "The scenario")]
            .map(|(story, title)| Side { story, title: Some(title.into()), is_marked: true })
            .into(),
        ([own, ..], _) => vec![Side { story: own, title: None, is_marked: true }],
        ([], _) => Vec::new(),
    };
    let mut drawn = Markup::default();
    if let ([own, twin], None) = (&stories[..], run.diff) {
        drawn += super::pictures::sheets::render(own.history, twin.history, mark);
    }
    drawn += stepper::render(anchor, &sides, mark, logged);
    drawn +=
        stories.iter().take(1).map(|own| super::pictures::cluster::render(&own.history.cluster)).collect();
    drawn
}

/// Several nodes make one hostlist.
fn about(subjects: &[Subject]) -> String {
    let node = |subject: &Subject| if let Subject::Node(name) = subject { Some(*name) } else { None };
    let nodes: Hostlist = subjects.iter().filter_map(node).collect();
    let is_list = nodes.len() > 1;
    let others =
        subjects.iter().filter(|subject| !is_list || node(subject).is_none()).map(ToString::to_string);
    let mut named: Vec<String> = is_list
        .then(|| format!("nodes {}", cut(&nodes.to_string(), 160)))
        .into_iter()
        .chain(others)
        .collect();
    named.dedup();
    few(named.into_iter()).join(", ")
}

pub(super) fn of_finding(run: Run, listed: Listed, detail: Detail) -> Markup {
    let (finding, anchor) = (listed.finding, listed.anchor());
    let violation = &finding.violation;
    let source = finding.source.clone().unwrap_or_else(|| counted(finding.steps, "step"));
    let title = title(
        listed.number,
        &finding.summary,
        &format!("{} · {source}", headline(violation)),
        markup!("{} {}", severity_badge(finding.severity()), badge(listed.status(), listed.label)),
    );
    let recorded = finding.recorded.as_deref();
    let about =
        recorded.map_or_else(|| about(&violation.subjects), |own| few(own.about.iter().cloned()).join(", "));
    let mut lead = markup!(
        "<p class=\"lead\">{} <span>Violated at {}{}.</span></p>\n",
        Invariant::named(&violation.invariant).map_or("", |known| known.holds),
        recorded.map_or_else(|| violation.time.to_string(), |own| own.date.clone()),
        if about.is_empty() { about } else { format!(", for {about}") }
    );
    lead += contrast([
        ("Expected", Markup::lines(violation.expected.lines())),
        ("Observed", observed(violation)),
    ]);
    lead += recorded.map(super::postmortem::timeline).unwrap_or_default();
    let mark = Mark {
        word: "violation",
        invariant: &violation.invariant,
        symptom: Symptom::read(&violation.invariant, &violation.signature.symptom),
        expected: &violation.expected,
        observed: &violation.observed,
        time: violation.time,
        subjects: violation.subjects.iter().copied().collect(),
        in_order: &violation.subjects,
        step: None,
        is_of_against: listed.is_healed,
    };
    let later =
        few(finding.consequences.iter().map(|later| format!("at {}, {}", later.time, headline(later))));
    let facts = [
        fact("known", Markup::lines(finding.reason.iter().map(|reason| reason.trim()))),
        fact("waiting", Markup::lines(WaitingJob::lines(&finding.waiting))),
        fact("led to", Markup::lines(later)),
        match recorded.map(|own| own.facts(finding.occurrences)) {
            Some(facts) => {
                facts.into_iter().map(|(label, lines)| fact(label, Markup::lines(lines))).collect()
            }
            None => fact("seen", markup!("{}", sightings(finding))),
        },
        scenario(&finding.played, finding.steps, &finding.scenario),
        fact("replay", code(&finding.replay)),
        fact("logs", Markup::lines(finding.logs_folder())),
        fact("reproducer", code(&finding.reproducer)),
        fact("to accept", code(finding.known_entry.lines()).when(!finding.known)),
    ];
    let logged = Excerpts { logs: &finding.logs, room: LOG_ROOM[usize::from(!listed.is_new())] };
    let parts = [lead, played(run, &anchor, detail, &finding.histories, &mark, Some(logged))];
    card(
        &anchor,
        if listed.is_new() { " new" } else { "" },
        detail,
        title,
        parts,
        facts.into_iter().collect(),
    )
}

pub(super) fn of_difference(run: Run, difference: &Difference, number: usize, detail: Detail) -> Markup {
    let (parting, anchor) = (&difference.parting, format!("finding-difference-{number}"));
    let source = difference.source.clone().unwrap_or_else(|| counted(difference.steps, "step"));
    let title = title(number, &parting.kind, &source, badge(Status::Known, "differs"));
    let mut lead = markup!("<p class=\"lead\">The schedules part at {}.</p>\n", parting.time);
    lead += contrast([
        ("--against", Markup::lines(&parting.against_lines)),
        ("--target", Markup::lines(&parting.target_lines)),
    ]);
    let mark = Mark {
        word: "first difference",
        time: parting.time,
        subjects: parting.job.map(Subject::Job).into_iter().collect(),
        step: Some(parting.step),
        ..Mark::default()
    };
    let facts = [
        fact("seen", markup!("{}", difference_sightings(difference))),
        scenario(&difference.played, difference.steps, &difference.scenario),
        fact("replay", code(&difference.replay)),
    ];
    let parts = [lead, played(run, &anchor, detail, &parting.histories, &mark, None)];
    card(&anchor, " new", detail, title, parts, facts.into_iter().collect())
}

/// `number` is its place in the run. A report that was read back has no history to draw.
pub(super) fn of_passage(result: &ScenarioResult, number: usize, detail: Detail) -> Option<Markup> {
    let Passage { folder, waiting, history, logs } = result.passage.as_ref()?;
    let mark = Mark { time: history.exchanges.last()?.observation.now, ..Mark::default() };
    let (anchor, story) = (format!("scenario-{number}"), &Story::new(history, &mark));
    let title = markup!(
        "<div><h3>{}</h3><p class=\"source\">{}</p></div><span class=\"badges\">{}</span>",
        result.name,
        result.source,
        badge(result.status, &result.status.to_string())
    );
    let logged = Excerpts { logs, room: LOG_ROOM[usize::from(!detail.is_open)] };
    let parts = [
        stepper::render(&anchor, &[Side { story, title: None, is_marked: false }], &mark, Some(logged)),
        super::pictures::cluster::render(&history.cluster),
    ];
    let facts =
        [fact("waiting", Markup::lines(WaitingJob::lines(waiting))), fact("history", Markup::lines(folder))];
    Some(card(&anchor, "", detail, title, parts, facts.into_iter().collect()))
}
