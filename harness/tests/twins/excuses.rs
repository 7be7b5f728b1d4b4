//! Each excuse of a twin or an option has a case inside it, and one just outside in which its invariant fires.

use std::collections::BTreeSet;

use schedcheck_judge::Excuse;
use schedcheck_models::{
    Aspect, FieldValue, Role, Scenario, Scope, Seconds, Sheet, SheetField, Subject, Verb,
};
use schedcheck_reference::Reference;

use crate::bent::Bent;
use crate::{found, play, written};

const NODES: &str = "nodes: [{names: 'n[1-2]', cpus: 2}]";

type Case = (Scenario, Bent);

#[track_caller]
fn prove(name: &'static str, [inside, outside]: [Case; 2]) -> &'static str {
    let [inside, outside] = [inside, outside].map(|(scenario, mut target)| play(&mut target, &scenario));
    assert_eq!(found(&inside), [""; 0], "inside {name}");
    assert!(inside.tally.excuses().any(|(_, excuse, _)| excuse.name() == name), "{name} is not counted");
    assert!(!found(&outside).is_empty(), "nothing fires outside {name}");
    name
}

fn all_of(is_own: impl Fn(Excuse) -> bool) -> BTreeSet<&'static str> {
    Excuse::all().filter(|&excuse| is_own(excuse)).map(Excuse::name).collect()
}

/// After the first minute, a field of a QOS has a value that depends on the play.
fn showing(role: Role, value: impl Fn(u64, Seconds) -> FieldValue + 'static) -> Bent {
    let subject = Subject::Scope(Scope { qos: Some("other".into()), ..Scope::default() });
    let sheet = move |play, now| Sheet {
        subject,
        fields: vec![SheetField { name: "x".into(), role, value: value(play, now) }],
    };
    Bent {
        extra: Box::new(move |play, now| (now >= Seconds(60)).then(|| sheet(play, now))),
        ..Bent::default()
    }
}

fn text(number: u64) -> FieldValue {
    FieldValue::Text(number.to_string())
}

#[test]
fn every_excuse_of_twins_ends_where_it_says() {
    let twin = |kind: &str, steps: &str| {
        written(&format!("twin: {kind}, cluster: {{{NODES}, resolution: 1m}}"), steps)
    };
    let restart = |after: &str| {
        twin(
            "restart",
            &format!("submit: {{job: a, limit: 10m, slurm: ['--comment=a']}}; advance: {after}; restart"),
        )
    };
    let differing = |role| showing(role, |play, _| text(play));
    let refusal = twin("refusal", "release: nosuch; advance: 1m");
    let update = twin("update", "submit: {job: a, hold: true}; update: {job: a, limit: 5m}; release: a");
    let passer_by =
        twin("passer-by", "submit: {job: a, hold: true}; advance: 1m; advance: 1m; cancel: a; advance: 1m");
    let apart = |by| showing(Role::Note, move |play, _| FieldValue::Instant { at: Seconds(play * by) });
    let unsteady =
        |period| Bent { is_steady: false, ..showing(Role::Note, move |play, _| text(play % period)) };
    let late = twin("restart", "submit: {job: a, slurm: ['--comment=a']}; restart; advance: 1m");
    let saved = |unsaved| Bent {
        declare: Box::new(move |offer| offer.unsaved = unsaved),
        ..differing(Role::Setting)
    };
    let until =
        |end| showing(Role::Count, move |play, now| text(if now < Seconds::minutes(end) { play } else { 0 }));
    let with = |rest: &str, steps: &str| {
        let scenario = written(
            &format!("twin: restart, cluster: {{{NODES}, {rest}}}"),
            &format!("{steps}; advance: 1m; restart"),
        );
        (scenario, differing(Role::Fate))
    };
    let lengthened = |limit: &str| {
        let scenario = written(
            &format!("twin: update, cluster: {{{NODES}, partitions: [{{name: p, max_time: 10m}}]}}"),
            &format!(
                "submit: {{job: a, limit: 1m, hold: true}}; update: {{job: a, limit: {limit}}}; advance: 1m"
            ),
        );
        (scenario, showing(Role::Setting, |play, now| text(if now > Seconds::ZERO { play } else { 0 })))
    };
    let rivals = "submit: {job: a, nodes: 2, cpus: 2}; submit: {job: b}; submit: {job: c, hold: %}";
    prove(
        "timer-due",
        ["false", "true"].map(|held| with("priority: {age: 1000}", &rivals.replace('%', held))),
    );
    prove(
        "timer-due",
        ["cancel", "hold"].map(|verb| with("min_job_age: 5m", &format!("submit: {{job: a}}; {verb}: a"))),
    );
    let proven = [
        prove("worked-out-anew", [Role::Passing, Role::Note].map(|role| (restart("2m"), differing(role)))),
        prove("instants-close", [60, 61].map(|by| (restart("2m"), apart(by)))),
        prove("timer-due", ["9m", "8m59s"].map(|after| (restart(after), differing(Role::Fate)))),
        prove("plays-disagree", [3, 2].map(|period| (restart("2m"), unsteady(period)))),
        prove(
            "numbered-in-turn",
            [refusal, restart("2m")].map(|scenario| (scenario, differing(Role::Serial))),
        ),
        prove("option-not-saved", [true, false].map(|unsaved| (late.clone(), saved(unsaved)))),
        prove(
            "checked-at-submission",
            [Verb::Submit, Verb::Release]
                .map(|verb| (update.clone(), Bent { refuses: Some(verb), ..Bent::default() })),
        ),
        prove("update-overrides-max-time", ["11m", "10m"].map(lengthened)),
        prove("passer-by-counts", [2, 4].map(|end| (passer_by.clone(), until(end)))),
    ];
    assert_eq!(
        BTreeSet::from(proven),
        all_of(|excuse| excuse.invariants().all(|own| own.id.starts_with("twin.")))
    );
}

/// A planted fault shows on a subject. `$` is where its option stands, and `%` where that of a bystander does.
const OF_OPTIONS: [(&str, Aspect, &str, &str, &str); 10] = [
    (
        "option-on-hold",
        Aspect::Start,
        "early-release-ignored",
        "",
        "submit: {job: b%}; submit: {job: a, hold: true, begin: 1h$}; release: a",
    ),
    (
        "option-on-answer",
        Aspect::Start,
        "busy-licenses-refuse",
        "licenses: {x: 1}",
        "submit: {job: b, licenses: {x: 1}%}; submit: {job: a, hold: true$}; update: {job: a, licenses: {x: 1}}",
    ),
    (
        "option-on-start",
        Aspect::Start,
        "released-job-not-queued",
        "partitions: [{name: p, nodes: n1}, {name: q, nodes: n2}]",
        "submit: {job: b, partition: q%}; submit: {job: a, hold: true$}; release: a; advance: 5m",
    ),
    (
        "option-on-size",
        Aspect::Size,
        "memory-update-ignored",
        "",
        "submit: {job: b%}; submit: {job: a, hold: true$}; update: {job: a, memory: 2M}",
    ),
    (
        "option-on-sharing",
        Aspect::Sharing,
        "idle-shown-mixed",
        "select: whole-node",
        "submit: {job: b%}; submit: {job: a, epilog: held$}; finish: a",
    ),
    (
        "option-on-life",
        Aspect::Life,
        "restart-releases-holds",
        "",
        "submit: {job: b%}; submit: {job: a, hold: true$}; restart",
    ),
    (
        "option-on-limits",
        Aspect::Limits,
        "requeued-job-uncounted",
        "qos: [{name: q}], accounts: [{name: x}, {name: z}]",
        "submit: {job: b, qos: q, account: z%}; submit: {job: a$}; finish: a; requeue: {job: a, hold: true}",
    ),
    (
        "option-on-reservation",
        Aspect::Reserved,
        "crash-loses-reservations",
        "",
        "submit: {job: b, nodelist: n2%}; reserve: {name: r, nodes: n1, duration: 1h$}; crash",
    ),
    (
        "option-on-service",
        Aspect::Service,
        "restart-forgets-drain",
        "",
        "update_node: {nodes: n2%}; update_node: {nodes: n1$}; drain: n1; restart",
    ),
    (
        "option-on-books",
        Aspect::Size,
        "runaway-job",
        "accounting: true",
        "submit: {job: b, hold: true%}; submit: {job: a$}; suspend: a; cancel: a",
    ),
];

#[test]
fn an_option_waives_its_aspect_on_its_own_subject_alone() {
    let prove_row = |(name, aspect, fault, cluster, steps): (&'static str, Aspect, &str, &str, &str)| {
        let case = |sign: char, aspect: Option<Aspect>| {
            let with_option = |step: &str| {
                let option = match step.trim().split(':').next() {
                    Some("reserve") => "Flags=USER_DELETE",
                    Some("update_node") => "Extra=a",
                    _ => "--comment=a",
                };
                let step = step.replace(sign, &format!(", slurm: ['{option}']")).replace(['$', '%'], "");
                (!step.contains("update_node") || step.contains("slurm")).then_some(step)
            };
            let steps = Vec::from_iter(steps.split(';').filter_map(with_option)).join(";");
            let declare = Box::new(move |offer: &mut schedcheck_models::Offer| offer.disturbs.extend(aspect));
            let target =
                Bent { inner: Reference::new(Some(fault.parse().unwrap())), declare, ..Bent::default() };
            (written(&format!("cluster: {{{NODES}, {cluster}}}"), &steps), target)
        };
        prove(name, [case('$', Some(aspect)), case('$', None)]);
        prove(name, [case('$', Some(aspect)), case('%', Some(aspect))])
    };
    let is_of_options = |excuse: Excuse| excuse.name().starts_with("option-on-");
    assert_eq!(BTreeSet::from(OF_OPTIONS.map(prove_row)), all_of(is_of_options));
}
