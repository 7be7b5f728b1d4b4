//! What the target showed of a finding's subjects at the violation, with the wrong value marked.

use schedcheck_judge::{Counter, Expectation, Field, Symptom};
use schedcheck_models::{BackEndEvent, BufferId, BufferOrder, JobState, Name, Reply, Subject};

use crate::html::parts::{figure, table};
use crate::html::phrases::{self, Aspect, Phrase, Shown};
use crate::html::scene::Scene;
use crate::html::story::{Mark, Thing, View};
use crate::wording::{counted, last_words};
use crate::{Markup, markup};

const MOST_SUBJECTS: usize = 6;
const MOST_EVENTS: usize = 4;

/// By the start of an invariant's id, where its symptoms do not say more. The first that fits counts.
const USUALLY_WRONG: &[(&str, &[Aspect])] = &[
    ("plan.no-slip", &[Aspect::Plan]),
    ("plan.feasible", &[Aspect::Plan, Aspect::Place]),
    ("plan.priority", &[Aspect::Priority]),
    ("plan.", &[Aspect::State]),
    ("alloc.as-requested", &[Aspect::Shares]),
    ("alloc.usable-nodes", &[Aspect::State, Aspect::Drain]),
    ("alloc.", &[Aspect::Place]),
    ("job.time-limit", &[Aspect::End]),
    ("job.health-check", &[Aspect::State, Aspect::Shares]),
    ("job.", &[Aspect::State]),
    ("node.", &[Aspect::State]),
    ("limit.", &[Aspect::State]),
    ("order.node-set", &[Aspect::NodeSet]),
    ("reservation.lifetime", &[Aspect::Setting(Field::ReservationEnd)]),
    ("reservation.", &[Aspect::Place]),
    ("buffer.pools-add-up", &[Aspect::Use]),
    ("buffer.matches-back-end", &[Aspect::Setting(Field::Size)]),
    ("buffer.progress", &[Aspect::State]),
    ("buffer.space-kept", &[Aspect::State]),
    ("block.state", &[Aspect::State]),
    ("block.", &[Aspect::Place]),
];

/// Of these it is the last thing that the back end was asked to do which is wrong.
const OF_THE_BACK_END: [&str; 4] =
    ["buffer.rounding", "buffer.stage-order", "buffer.no-leak", "buffer.persistent"];

fn wrong_aspects(mark: &Mark) -> Vec<Aspect> {
    use Symptom as S;
    vec![match mark.symptom {
        Some(S::CounterOff(counter, _) | S::CounterWrapped(counter)) => Aspect::Counter(counter),
        Some(S::TooMany(counter)) => return vec![Aspect::Counter(counter), Aspect::State],
        Some(S::TooManyForAJob(_) | S::StartedPastTheMaximumMemory | S::CpuGivenTwice | S::GpuGivenTwice) => {
            Aspect::Shares
        }
        Some(S::ConstraintNotMet | S::TooManySwitches | S::HeavierNodeThanNeeded) => Aspect::Place,
        Some(S::StartedWithABarredAccount) => Aspect::Setting(Field::Account),
        Some(S::StartedWithABarredQos) => Aspect::Setting(Field::Qos),
        Some(S::CpusOvercommitted) => Aspect::Counter(Counter::Cpus),
        Some(S::MemoryOvercommitted) => Aspect::Counter(Counter::Memory),
        Some(S::GresOvercommitted) => Aspect::Counter(Counter::Gres),
        Some(S::LicensesOvercommitted) => Aspect::Counter(Counter::Licenses),
        Some(S::Differs(Field::Nodes | Field::BlockRequest) | S::NodesChanged) => Aspect::Place,
        Some(S::Differs(field) | S::Narrowed(field, _)) => Aspect::Setting(field),
        Some(S::HeldWithoutACause | S::ReleasedWithoutACause) => Aspect::Held,
        Some(S::NotDrained | S::DrainedWithoutACause | S::FailedBootsDrainNothing) => Aspect::Drain,
        Some(S::CompletingNotShown | S::CompletingWithoutAJob) => Aspect::Completing,
        Some(S::Uncaused(..) | S::NotDown | S::DownWithoutACause) => Aspect::State,
        Some(S::ExitCodeDiffers) => Aspect::Exit,
        Some(S::StartTimeIsWrong) => Aspect::Setting(Field::Start),
        Some(S::HasNoPool(_) | S::InAnotherPool(_)) => Aspect::Pool,
        Some(S::GranularityNeverHad) => Aspect::Setting(Field::Granularity),
        Some(S::ErrorNotShown | S::ErrorWithoutACause) => Aspect::Error,
        Some(S::JobOnABlockInError | S::PlannedBlockIsInError) => return vec![Aspect::Error, Aspect::Place],
        Some(S::Unexpected(what)) => match what {
            Expectation::Start => return vec![Aspect::Plan, Aspect::Setting(Field::Start)],
            Expectation::Nodes | Expectation::ComputeNodes => Aspect::Place,
            Expectation::Limit => Aspect::Setting(Field::TimeLimit),
            Expectation::Partition => Aspect::Setting(Field::Partitions),
            Expectation::BufferSize => Aspect::Setting(Field::Size),
            Expectation::Granularity => Aspect::Setting(Field::Granularity),
            Expectation::TotalSpace => Aspect::Setting(Field::TotalSpace),
            Expectation::FreeSpace => Aspect::Setting(Field::FreeSpace),
            Expectation::UsedSpace => Aspect::Use,
            Expectation::BlockError => Aspect::Error,
            _ => Aspect::State,
        },
        _ => {
            let row = USUALLY_WRONG.iter().find(|(start, _)| mark.invariant.starts_with(start));
            return row.map_or(Vec::new(), |(_, aspects)| aspects.to_vec());
        }
    }]
}

/// One line of the picture: what it is about, and each thing said of it with whether that is wrong.
struct Row {
    about: String,
    said: Vec<(String, bool)>,
}

impl Row {
    fn new(about: impl ToString, text: impl ToString, is_wrong: bool) -> Row {
        Row { about: about.to_string(), said: vec![(text.to_string(), is_wrong)] }
    }

    fn is_wrong(&self) -> bool {
        self.said.iter().any(|(_, is_wrong)| *is_wrong)
    }
}

/// A thing that is not shown at all is wrong only if `may_lack`.
fn of_things(
    scene: &Scene,
    things: &[Thing],
    may_lack: bool,
    is_wrong: impl Fn(Thing, &Phrase) -> bool,
) -> Vec<Row> {
    let row = |&thing: &Thing| {
        let Some(&view) = scene.story.shown.get(&thing) else {
            return match thing {
                Thing::Subject(Subject::Scope(_)) => Row::new(thing, "nothing counted", may_lack),
                _ => Row::new(thing, "not shown", may_lack),
            };
        };
        let said = phrases::of(view).into_iter().filter_map(|phrase| {
            let is_wrong = is_wrong(thing, &phrase);
            (is_wrong || phrase.shown == Shown::Always).then_some((phrase.text, is_wrong))
        });
        Row { about: thing.name(Some(view)), said: said.collect() }
    };
    things.iter().map(row).collect()
}

fn back_end(scene: &Scene) -> Vec<Row> {
    let is_named = |buffer| {
        let job = if let BufferId::Job(job) = buffer { Some(Subject::Job(job)) } else { None };
        job.into_iter().chain([Subject::Buffer(buffer)]).any(|subject| scene.mark.subjects.contains(&subject))
    };
    let ordered = |BufferOrder { buffer, pool, user, size }| {
        (buffer, format!("ordered with {size} in {pool} for {user}"))
    };
    let events =
        scene.story.moments.iter().flat_map(|moment| &moment.exchange.observation.burst_buffer.back_end);
    let said = events.filter_map(|event| match *event {
        BackEndEvent::Pool { .. } => None,
        BackEndEvent::Made { order, .. } | BackEndEvent::Refused { order } => Some(ordered(order)),
        BackEndEvent::Began { job, stage } => Some((BufferId::Job(job), format!("{stage} began"))),
        BackEndEvent::Ended { job, stage, end } => Some((BufferId::Job(job), format!("{stage} {end}"))),
        BackEndEvent::Removed { buffer } => Some((buffer, "removed".into())),
    });
    let mut said: Vec<(String, bool)> =
        said.filter(|(buffer, _)| is_named(*buffer)).map(|(_, text)| (text, false)).collect();
    said.drain(..said.len().saturating_sub(MOST_EVENTS));
    let is_order =
        scene.mark.invariant == "buffer.rounding" || scene.mark.symptom == Some(Symptom::SetupBeforeTeardown);
    let wrong = said.iter_mut().rfind(|(text, _)| !is_order || text.starts_with("ordered"));
    wrong.into_iter().for_each(|(_, is_wrong)| *is_wrong = true);
    Vec::from_iter((!said.is_empty()).then(|| Row { about: "the back end".into(), said }))
}

/// What the target itself said: a complaint, its last words, or what it was asked about a buffer.
fn testimony(scene: &Scene) -> Vec<Row> {
    let (story, mark) = (scene.story, scene.mark);
    match &mark.symptom {
        Some(Symptom::Death(kind)) if story.history.is_cut() => {
            vec![Row::new("the scheduler", last_words(mark.observed, kind), true)]
        }
        Some(Symptom::Complaint(kind)) => {
            let all = story.moments.iter().rev().flat_map(|moment| &moment.exchange.observation.complaints);
            let own = all.filter(|own| mark.observed.contains(&own.text) || own.kind == **kind).take(1);
            own.map(|own| Row::new("the scheduler", &own.text, true)).collect()
        }
        // No subject is a user.
        Some(Symptom::UseOff(..)) => {
            let all =
                story.moments.iter().rev().flat_map(|moment| &moment.exchange.observation.burst_buffer.users);
            let own = all.filter(|own| mark.names(&format!("user {} uses", own.user))).take(1);
            own.map(|own| Row::new(format!("user {}", own.user), format!("{} used", own.used), true))
                .collect()
        }
        _ if OF_THE_BACK_END.contains(&mark.invariant) => back_end(scene),
        _ => Vec::new(),
    }
}

fn refusals(scene: &Scene, is_wrong: bool) -> Vec<Row> {
    let Some(exchange) = scene.story.at(scene.first_shown).last().map(|moment| moment.exchange) else {
        return Vec::new();
    };
    let refusal = |(action, reply): (&schedcheck_models::Action, &Reply)| match reply {
        Reply::Refused(why) => Some(Row::new(action.verb(), format!("refused: {why}"), is_wrong)),
        Reply::Accepted => None,
    };
    exchange.actions.iter().zip(&exchange.replies).filter_map(refusal).take(MOST_SUBJECTS).collect()
}

/// The jobs on a node that gave one CPU or GPU twice. The node itself shows no numbers.
fn rivals<'a>(scene: &'a Scene) -> impl Iterator<Item = Thing> + 'a {
    let is_meant = matches!(scene.mark.symptom, Some(Symptom::CpuGivenTwice | Symptom::GpuGivenTwice));
    let is_subject = |&node: &Name| scene.mark.subjects.contains(&Subject::Node(node));
    let is_there = move |view: &View| matches!(view, View::Job(job) if job.state == JobState::Running && job.nodes.names.iter().any(is_subject));
    scene.story.shown.iter().filter(move |(_, view)| is_meant && is_there(view)).map(|(&thing, _)| thing)
}

pub fn render(scene: &Scene) -> Markup {
    let (story, mark) = (scene.story, scene.mark);
    if mark.step.is_some() || mark.subjects.iter().any(|subject| matches!(subject, Subject::Books(_))) {
        return Markup::default();
    }
    let blocks = story.concerned.iter().copied().filter(|thing| matches!(thing, Thing::Block(_)));
    let mut things: Vec<Thing> = blocks.collect();
    things.sort();
    let has_blocks = !things.is_empty();
    // A block's subjects are its midplanes, which the block stands for.
    let subjects = mark.in_order.iter().copied().filter(|subject| match subject {
        Subject::Node(_) => !has_blocks,
        subject => *subject != Subject::Controller,
    });
    for thing in subjects.map(Thing::Subject).take(4 * MOST_SUBJECTS) {
        things.extend((!things.contains(&thing)).then_some(thing));
    }
    things.extend(rivals(scene).filter(|job| !story.concerned.contains(job)).take(MOST_SUBJECTS));
    let left_out = mark.subjects.len().saturating_sub(MOST_SUBJECTS);
    things.truncate(MOST_SUBJECTS);

    let (testimony, aspects) = (testimony(scene), wrong_aspects(mark));
    let is_told = testimony.iter().any(Row::is_wrong);
    let mut rows =
        of_things(scene, &things, !is_told, |_, phrase| !is_told && aspects.contains(&phrase.aspect));
    if !is_told && !rows.iter().any(Row::is_wrong) {
        // The symptom names no value, as when a refused command changes something.
        let changes = story.moments.last().map_or(&[][..], |moment| &moment.changes);
        rows = of_things(scene, &things, true, |thing, phrase| {
            let before = changes.iter().find(|change| change.thing == thing).and_then(|change| change.before);
            let is_aside = [Aspect::NodeSet, Aspect::Priority, Aspect::Shares].contains(&phrase.aspect);
            match before {
                Some(before) => !is_aside && !phrases::of(before).contains(phrase),
                None => phrase.aspect == Aspect::State,
            }
        });
    }
    rows.extend(testimony);
    rows.extend(refusals(scene, !rows.iter().any(Row::is_wrong)));
    let row = |Row { about, said }: &Row| {
        let value = |(index, (text, is_wrong)): (usize, &(String, bool))| {
            markup!("{}{}", if index == 0 { "" } else { ", " }, scene.value(text, *is_wrong))
        };
        let said: Markup = said.iter().enumerate().map(value).collect();
        markup!("<tr><th scope=\"row\">{}</th><td>{}</td></tr>\n", about, said)
    };
    let mut picture = table(markup!("<th>Of</th><th>The target shows</th>"), rows.iter().map(row).collect());
    picture += markup!("<p>Not listed: {}.</p>", counted(left_out, "other subject"))
        .when(left_out > 0 && !has_blocks);
    figure(&format!("At the {}", mark.word), picture)
}
