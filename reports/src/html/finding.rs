//! The card of one finding, or of one difference between two schedules.

use std::sync::Arc;

use schedcheck_judge::INVARIANTS;
use schedcheck_models::{Hostlist, Step, Subject};

use super::badge;
use super::stepper::{self, Side};
use super::story::{Mark, Story};
use crate::wording::{counted, cut, difference_sightings, few, headline, name_of, sightings};
use crate::{Difference, Finding, History, Markup, Run, Status, markup};

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// From one, over the whole page.
    pub number: usize,
    pub is_open: bool,
    pub is_drawn: bool,
    pub step_line: fn(&Step) -> String,
}

fn fact(label: &str, value: Markup) -> Markup {
    let has_value = !value.is_empty();
    markup!("<dt>{}</dt><dd>{}</dd>\n", label, value).when(has_value)
}

fn code(lines: impl IntoIterator<Item = impl std::fmt::Display>) -> Markup {
    let lines = Markup::lines(lines);
    markup!("<pre>{}</pre>", lines).when(!lines.is_empty())
}

fn contrast(sides: [(&str, Markup); 2]) -> Markup {
    let sides =
        sides.into_iter().map(|(label, text)| markup!("<div><dt>{}</dt><dd>{}</dd></div>", label, text));
    markup!("<dl class=\"contrast\">{}</dl>\n", sides.collect::<Markup>())
}

fn card(place: Place, title: Markup, source: Option<&str>, parts: [Markup; 2], facts: Markup) -> Markup {
    markup!(
        "<details class=\"card\" id=\"finding-{}\"{}>\n<summary>{}<span class=\"source\">{}</span></summary>\n\
         <div class=\"body\">\n{}<dl class=\"facts\">\n{}</dl>\n</div>\n</details>\n",
        place.number,
        markup!(" open").when(place.is_open),
        title,
        source.unwrap_or_default(),
        parts.into_iter().collect::<Markup>(),
        facts
    )
}

/// The histories drawn, or else the steps alone. In a `diff`, `--against` stands on the left.
fn played(run: Run, place: Place, histories: &[Arc<History>], mark: &Mark, steps: &[String]) -> Markup {
    let stories: Vec<Story> =
        histories.iter().filter(|_| place.is_drawn).map(|history| Story::new(history, mark)).collect();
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
        ([own, ..], _) => vec![Side { story: own, title: None, is_marked: true }],
        ([], _) => {
            let numbered = steps.iter().zip(1..).map(|(step, number)| format!("{number:>2}. {step}"));
            return markup!("<dl class=\"facts\">{}</dl>", fact("steps", code(numbered)));
        }
    };
    stepper::render(place, &sides, mark)
}

/// Several nodes make one hostlist.
fn about(subjects: &[Subject]) -> String {
    let node = |subject: &Subject| if let Subject::Node(name) = subject { Some(*name) } else { None };
    let nodes: Hostlist = subjects.iter().filter_map(node).collect();
    let is_list = nodes.len() > 1;
    let others =
        subjects.iter().filter(|subject| !is_list || node(subject).is_none()).map(ToString::to_string);
    let named: Vec<String> = is_list
        .then(|| format!("nodes {}", cut(&nodes.to_string(), 160)))
        .into_iter()
        .chain(others)
        .collect();
    few(named.into_iter()).join(", ")
}

pub(super) fn of_finding(run: Run, label: &str, finding: &Finding, place: Place) -> Markup {
    let violation = &finding.violation;
    let is_healed =
        run.diff.is_some_and(|diff| diff.healed.iter().any(|healed| std::ptr::eq(healed, finding)));
    let title = markup!(
        "{}<h3><code>{}</code> {}</h3>",
        badge(if is_healed { Status::Passed } else { finding.status() }, label),
        violation.invariant,
        violation.signature.symptom
    );
    let holds = INVARIANTS
        .iter()
        .find(|invariant| invariant.id == violation.invariant)
        .map_or("", |known| known.holds);
    let about = about(&violation.subjects);
    let mut lead = markup!(
        "<p class=\"lead\">{} <span>Violated at {}{}.</span></p>\n",
        holds,
        violation.time,
        if about.is_empty() { about } else { format!(", for {about}") }
    );
    lead += contrast([
        ("Expected", Markup::lines(violation.expected.lines())),
        ("Observed", Markup::lines(violation.observed.lines())),
    ]);
    let mark = Mark {
        word: "violation",
        invariant: &violation.invariant,
        time: violation.time,
        subjects: violation.subjects.iter().copied().collect(),
        step: None,
        is_of_against: is_healed,
    };
    let later =
        few(finding.consequences.iter().map(|later| format!("at {}, {}", later.time, headline(later))));
    let facts = [
        fact("known", Markup::lines(finding.reason.iter().map(|reason| reason.trim()))),
        fact("led to", Markup::lines(later)),
        fact("seen", markup!("{}", sightings(finding))),
        fact("cluster", code(&finding.cluster_lines)),
        fact("replay", code(&finding.replay)),
        fact("reproducer", code(&finding.reproducer)),
        fact("to accept", code(finding.known_entry.lines()).when(!finding.known)),
    ];
    let source = finding.source.clone().unwrap_or_else(|| counted(finding.steps, "step"));
    let parts = [lead, played(run, place, &finding.histories, &mark, &finding.step_lines)];
    card(place, title, Some(&source), parts, facts.into_iter().collect())
}

pub(super) fn of_difference(run: Run, difference: &Difference, place: Place) -> Markup {
    let parting = &difference.parting;
    let title = markup!("{}<h3>{}</h3>", badge(Status::Known, "differs"), parting.kind);
    let mut lead = markup!("<p class=\"lead\">The schedules part at {}.</p>\n", parting.time);
    lead += contrast([
        ("--against", Markup::lines(&parting.against_lines)),
        ("--target", Markup::lines(&parting.target_lines)),
    ]);
    let mark = Mark {
        word: "first difference",
        invariant: "",
        time: parting.time,
        subjects: parting.job.map(Subject::Job).into_iter().collect(),
        step: Some(parting.step),
        is_of_against: false,
    };
    let facts = [
        fact("seen", markup!("{}", difference_sightings(difference))),
        fact("cluster", code(&difference.cluster_lines)),
        fact("replay", code(&difference.replay)),
    ];
    let parts = [lead, played(run, place, &parting.histories, &mark, &difference.step_lines)];
    card(place, title, difference.source.as_deref(), parts, facts.into_iter().collect())
}
