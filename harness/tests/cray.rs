//! Burst buffers and the health check: the incidents, each exemption from both sides, and bad input.

use std::path::Path;

use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck::{runner, scenario};
use schedcheck_models::*;
use schedcheck_reference::Reference;
use schedcheck_reports::Verdict;

/// The reference, with some of what it says changed.
#[derive(Clone, Copy)]
struct Twist {
    fault: Option<&'static str>,
    lacks: &'static [Feature],
    promise: fn(&mut Promises),
    show: fn(&mut Observation),
}

const SOUND: Twist = Twist { fault: None, lacks: &[], promise: |_| {}, show: |_| {} };

fn faulty(fault: &'static str) -> Twist {
    Twist { fault: Some(fault), ..SOUND }
}

fn showing(show: fn(&mut Observation)) -> Twist {
    Twist { show, ..SOUND }
}

struct Twisted(Twist, Reference);

impl Target for Twisted {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.1.describe()?;
        capabilities.features.retain(|feature| !self.0.lacks.contains(feature));
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let (mut promises, observation) = self.1.start(cluster)?;
        (self.0.promise)(&mut promises);
        Ok((promises, observation))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let (replies, mut observation) = self.1.step(at, actions)?;
        (self.0.show)(&mut observation);
        Ok((replies, observation))
    }
}

fn parse(steps: &str) -> Result<Scenario, String> {
    let cluster =
        "{nodes: [{names: 'n[0-1]', cpus: 2}], users: [ann, bob], accounts: [{name: main}], pools: [
        {name: p, granularity: 1G, granules: 4}, {name: more, granularity: 1G, granules: 8, surplus: 1}]}";
    let steps: String = steps.split(';').map(|step| format!("\n  - {}", step.trim())).collect();
    let text = format!("schema: 1\ncluster: {cluster}\nsteps:{steps}\n");
    scenario::parse(Path::new("test.yaml"), &text).map_err(|error| error.to_string())
}

impl Twist {
    fn lagging(self) -> Twist {
        Twist { promise: |promises| promises.buffer_lag = Seconds(100), ..self }
    }

    fn target(self) -> Box<dyn Target> {
        Box::new(Twisted(self, Reference::new(self.fault.map(|name| name.parse().unwrap()))))
    }

    fn violations(self, scenario: &Scenario) -> Vec<Violation> {
        let mut target = self.target();
        let capabilities = target.describe().unwrap();
        let outcome = runner::play(&mut *target, &capabilities, scenario, &mut |_| false);
        assert_eq!((outcome.error, outcome.skipped), (None, Vec::new()));
        outcome.violations
    }

    fn trips(self, invariant: &str, steps: &str) -> bool {
        self.violations(&parse(steps).unwrap()).iter().any(|found| found.invariant.starts_with(invariant))
    }

    /// The steps pass with `inside` in the place of `?`, and fail with `outside`.
    #[track_caller]
    fn edge(self, invariant: &str, steps: &str, inside: &str, outside: &str) {
        let trips = [inside, outside].map(|part| self.trips(invariant, &steps.replace('?', part)));
        assert_eq!(trips, [false, true], "{invariant}: {steps}");
    }
}

fn events(shown: &mut Observation) -> &mut Vec<BackEndEvent> {
    &mut shown.burst_buffer.back_end
}

#[test]
fn each_incident_fails_with_its_fault_at_both_sizes() {
    for (fault, name, invariant) in [
        ("health-check-slip", "health-check-keeps-start", "plan.no-slip"),
        ("cleaning-underflow", "cleaning-job-survives-reconfigure", "counter.matches-jobs"),
        ("buffer-size-32-bit", "buffer-size-survives-restart", "width.round-trip"),
    ] {
        for written in scenario::gather(&[name.into(), format!("{name}-at-scale").into()]).unwrap() {
            assert_eq!(SOUND.violations(&written.scenario), []);
            assert_eq!(faulty(fault).violations(&written.scenario)[0].invariant, invariant, "{name}");
        }
    }
}

#[test]
fn the_truncated_sizes_are_those_of_the_incident() {
    let written = scenario::gather(&["buffer-size-survives-restart-at-scale".into()]).unwrap();
    let violations = faulty("buffer-size-32-bit").violations(&written[0].scenario);
    let of_sizes = violations.iter().filter(|found| found.signature.symptom == "buffer size");
    let observed: Vec<&str> = of_sizes.map(|found| found.observed.as_str()).collect();
    assert_eq!(observed, ["it has 928M", "it has 544M", "it has 2720M"]);
}

#[test]
fn the_sound_reference_passes_with_every_invariant_of_the_area_applied() {
    let campaign = Campaign { seed: 1, cases: Some(500), focus: Some(Focus::Cray), ..Campaign::default() };
    let report = fuzz(&Setup::new(&|| Box::new(Reference::new(None))), &campaign);
    assert_eq!(report.verdict, Verdict::Pass);
    for row in &report.invariants {
        assert!(
            row.applied > 0 || !(row.id.starts_with("buffer.") || row.id == "job.health-check"),
            "{}",
            row.id
        );
    }
}

#[test]
fn a_target_with_neither_feature_passes_nothing_of_the_area() {
    let bare = Twist { lacks: &[Feature::BurstBuffer, Feature::HealthCheck], ..SOUND };
    let new_target = move || bare.target();
    let campaign = Campaign { seed: 1, cases: Some(20), focus: Some(Focus::Cray), ..Campaign::default() };
    let setup = Setup::new(&new_target);
    for report in [fuzz(&setup, &campaign), run(&setup, &scenario::gather(&["cray".into()]).unwrap())] {
        assert_eq!((report.verdict, report.steps), (Verdict::Inconclusive, 0));
    }
}

#[test]
fn a_start_is_promised_once_the_buffer_is_staged_in() {
    let steps = "submit: {job: a, nodelist: n0, exclusive: true, health_check: held};
        submit: {job: b, nodelist: n0, buffer: {size: 1G, stage_in: ?}}; finish: a";
    faulty("health-check-slip").edge("plan.", steps, "held", "instant");
}

#[test]
fn a_plan_may_be_older_than_a_stage_in_only_on_a_target_that_lags() {
    let steps = "submit: {job: a, nodelist: n0, exclusive: true, health_check: held};
        submit: {job: b, nodelist: n0, buffer: {size: 1G}}?; finish: a";
    faulty("health-check-slip").lagging().edge("plan.no-slip", steps, "", "; advance: 1s");
    assert!(faulty("health-check-slip").trips("plan.no-slip", &steps.replace('?', "")));
}

#[test]
fn a_job_may_slip_when_a_higher_one_has_got_its_buffer() {
    thread_local!(static LOWER: std::cell::RefCell<Vec<JobView>> = const { std::cell::RefCell::new(Vec::new()) });
    // Both waiting jobs show the same start, until the lower makes way in the second second.
    let show = |shown: &mut Observation| {
        for job in shown.jobs.iter_mut().filter(|job| job.state == JobState::Pending) {
            (job.start, job.planned) = (Some(Seconds(3600)), Default::default());
        }
        LOWER.with_borrow_mut(|lower| {
            lower.extend(shown.jobs.iter().filter(|job| job.job == Name::new("lower")).cloned());
            let late = lower.last().filter(|_| shown.now == Seconds(2));
            shown.jobs.extend(late.map(|view| JobView { start: Some(Seconds(7200)), ..view.clone() }));
        });
    };
    let promise =
        |promises: &mut Promises| (promises.buffer_lag, promises.planned) = (Seconds(100), Planned::EveryJob);
    let steps = "submit: {job: a, nodes: 2, exclusive: true};
        submit: {job: higher, nodes: 2, buffer: {size: 1G, stage_in: held}};
        submit: {job: lower, nodes: 2}; advance: 1s; ?; advance: 1s";
    let (inside, outside) = ("end_stage: higher", "submit: {job: c, hold: true}");
    Twist { show, promise, ..SOUND }.edge("plan.no-slip", steps, inside, outside);
}

#[test]
fn a_job_may_be_held_when_the_buffer_that_it_uses_has_gone() {
    let holding = showing(|shown| {
        let is_later = shown.now > Seconds::ZERO;
        shown.jobs.iter_mut().for_each(|job| job.held = is_later);
    });
    let steps = "create_buffer: {name: x, size: 1G}; create_buffer: {name: y, size: 1G};
        submit: {job: a, buffer: {use: x, stage_in: held}}; destroy_buffer: ?; advance: 1s; reconfigure";
    holding.edge("state.preserved", steps, "x", "y");
}

#[test]
fn a_job_is_held_only_if_it_cannot_have_its_buffer() {
    let holding = showing(|shown| {
        let is_later = shown.now > Seconds::ZERO;
        shown.jobs.iter_mut().for_each(|job| job.held = is_later);
    });
    let steps =
        "submit: {job: a, buffer: {size: 1G, stage_in: held}}; submit: {job: b, nodes: 2, exclusive: true};
        advance: 1s; end_stage: {job: a, fails: ?}";
    holding.edge("job.transition", steps, "true", "false");
    let steps = "create_buffer: {name: x, size: 1G, user: ?}; advance: 1s;
        submit: {job: a, buffer: {create: x, size: 1G, stage_in: held}}";
    holding.edge("job.transition", steps, "bob", "ann");
    let steps = "submit: {job: a, buffer: {size: 1G, stage_in: held}}; end_stage: {job: a, fails: true};
        advance: ?; reconfigure";
    holding.edge("state.preserved", steps, "1s", "2s");
}

#[test]
fn a_waiting_job_may_show_a_stage_out_only_while_the_back_end_is_at_one() {
    let late = showing(|shown| {
        let state = if shown.now == Seconds::ZERO { JobState::Pending } else { JobState::StageOut };
        shown.jobs.iter_mut().filter(|job| job.restarts > 0).for_each(|job| job.state = state);
    });
    let steps =
        "submit: {job: a, buffer: {size: 1G, stage_out: ?}}; down: 'n[0-1]'; advance: 1s; reconfigure";
    late.edge("state.preserved", steps, "held", "instant");
}

#[test]
fn a_begin_time_is_put_off_only_by_the_lag_and_for_a_buffer() {
    let late = showing(|shown| {
        shown.jobs.iter_mut().for_each(|job| job.begin = job.begin.map(|at| at + Seconds(50)))
    });
    late.lagging().edge("state.", "submit: {job: a, begin: ?, buffer: {size: 1G}}", "50s", "51s");
    late.lagging().edge("state.", "submit: {job: a, begin: 50s?}", ", buffer: {size: 1G}", "");
}

#[test]
fn only_a_job_that_stages_out_may_accrue_unseen() {
    let accruing = showing(|shown| {
        for view in shown.usage.iter_mut().filter(|view| view.used[&Measure::Jobs] == 0) {
            view.used.insert(Measure::Accruing, view.used[&Measure::Submitted]);
        }
    });
    let steps = "submit: {job: a, buffer: {size: 1G, stage_out: ?}}; requeue: a";
    accruing.edge("counter.", steps, "held", "instant");
}

#[test]
fn only_a_job_with_a_buffer_may_be_made_exclusive() {
    let exclusive = showing(|shown| {
        shown.jobs.iter_mut().for_each(|job| std::sync::Arc::make_mut(&mut job.terms).exclusive = true);
    });
    exclusive.edge("state.reads-back", "submit: {job: a, hold: true, ?}", "buffer: {size: 1G}", "cpus: 1");
}

#[test]
fn a_health_check_lets_go_only_of_down_nodes_and_of_cpus_that_were_given_up() {
    let no_cpus = showing(|shown| {
        shown.jobs.iter_mut().flat_map(|job| &mut job.cleaning).for_each(|share| share.each.cpus = 0);
    });
    no_cpus.edge(
        "job.health-check",
        "submit: {job: a, health_check: held}; ?; cancel: a",
        "suspend: a",
        "advance: 1s",
    );
    let only_n1 = showing(|shown| {
        shown
            .jobs
            .iter_mut()
            .flat_map(|job| &mut job.cleaning)
            .for_each(|share| share.nodes = "n1".parse().unwrap());
    });
    only_n1.edge(
        "job.health-check",
        "submit: {job: a, nodes: 2, health_check: held}; ?",
        "down: n0",
        "cancel: a",
    );
}

#[test]
fn a_size_is_rounded_only_to_granules_that_the_pool_has_had() {
    let old_granule = showing(|shown| {
        for event in events(shown) {
            if let BackEndEvent::Made { order, .. } = event {
                order.size = Bytes::mebibytes(512);
            }
        }
    });
    let steps = "set_granularity: {pool: p, granularity: ?}; set_granularity: {pool: p, granularity: 1G};
        submit: {job: a, buffer: {size: 1M}}";
    old_granule.edge("buffer.rounding", steps, "512M", "256M");
}

#[test]
fn the_scheduler_is_behind_the_back_end_for_the_lag_at_most() {
    let truth = "buffer.matches-back-end";
    faulty("outside-buffer-unnoticed").lagging().edge(
        truth,
        "create_buffer: {name: x, size: 1G}; advance: ?",
        "99s",
        "100s",
    );
    let steps = "set_granularity: {pool: p, granularity: 2G}; advance: ?";
    faulty("granularity-read-once").lagging().edge(truth, steps, "99s", "100s");
    let in_bytes = showing(|shown| {
        shown.burst_buffer.pools.iter_mut().for_each(|view| view.space.granularity = Bytes(1))
    });
    assert!(in_bytes.lagging().trips(truth, "reconfigure; restart"));
    let lingering =
        showing(|shown| shown.burst_buffer.gone.retain(|buffer| buffer.name() != Name::new("x"))).lagging();
    let steps = "create_buffer: {name: x, size: 1G}; create_buffer: {name: y, size: 1G}; destroy_buffer: x;
        advance: 50s; destroy_buffer: y; advance: ?";
    lingering.edge(truth, steps, "99s", "100s");
}

#[test]
fn a_buffer_may_be_vague_only_where_that_changes_no_sum() {
    let truth = "buffer.matches-back-end";
    let as_ordered =
        showing(|shown| shown.burst_buffer.buffers.iter_mut().for_each(|view| view.size = Bytes(1 << 30)));
    as_ordered.edge(
        truth,
        "submit: {job: a, buffer: {size: 1G, pool: more, stage_in: ?}}",
        "held",
        "instant",
    );
    let no_pool = showing(|shown| shown.burst_buffer.buffers.iter_mut().for_each(|view| view.pool = None));
    no_pool.edge(truth, "create_buffer: {name: x, size: 1G, pool: ?}", "p", "more");
    let no_job =
        showing(|shown| shown.burst_buffer.buffers.retain(|view| view.buffer != BufferId::Job("a".into())));
    no_job.edge(truth, "submit: {job: a, buffer: {size: 1G?}}", ", create: x", "");
}

#[test]
fn stages_are_left_out_or_cut_short_only_where_no_data_is_wanted() {
    let never_made =
        showing(|shown| events(shown).retain(|event| event.buffer() != Some(BufferId::Job("a".into()))));
    never_made.edge("buffer.stage-order", "submit: {job: a, buffer: {size: 1G?}}", ", create: x", "");
    let cut_short = showing(|shown| {
        events(shown).retain(|event| !matches!(event, BackEndEvent::Ended { stage: Stage::Out, .. }))
    });
    cut_short.edge("buffer.stage-order", "submit: {job: a, buffer: {size: 1G}}; ?: a", "cancel", "finish");
}

#[test]
fn a_buffer_is_not_ordered_again_while_it_is_there() {
    let twice = showing(|shown| {
        let again = events(shown).iter().find_map(|event| match *event {
            BackEndEvent::Made { order, .. } => Some(BackEndEvent::Refused { order }),
            _ => None,
        });
        events(shown).extend(again);
    });
    assert!(twice.trips("buffer.stage-order", "submit: {job: a, buffer: {size: 1G}}"));
}

#[test]
fn a_buffer_stays_only_for_an_epilog_or_for_data_that_did_not_get_out() {
    let no_teardown = showing(|shown| {
        events(shown).retain(|event| match event {
            BackEndEvent::Began { stage, .. } | BackEndEvent::Ended { stage, .. } => {
                *stage != Stage::Teardown
            }
            event => !matches!(event, BackEndEvent::Removed { .. }),
        });
    });
    let steps = "submit: {job: a, buffer: {size: 1G, stage_out: held}}; finish: a; end_stage: {job: a, fails: ?}; advance: 1m";
    no_teardown.edge("buffer.no-leak", steps, "true", "false");
    let steps = "submit: {job: a, epilog: ?, buffer: {size: 1G}}; finish: a; advance: 1m";
    no_teardown.edge("buffer.no-leak", steps, "held", "instant");
}

#[test]
fn a_persistent_buffer_is_missed_only_if_it_came_or_went_too_late() {
    let never_removed =
        showing(|shown| events(shown).retain(|event| !matches!(event, BackEndEvent::Removed { .. })));
    let steps = "create_buffer: {name: x, size: 1G}; advance: ?; submit: {job: a, buffer: {destroy: x}}";
    never_removed.lagging().edge("buffer.persistent", steps, "100s", "101s");
    let gone_at_once = showing(|shown| {
        if shown.now == Seconds::ZERO {
            events(shown).push(BackEndEvent::Removed { buffer: BufferId::Persistent("x".into()) });
        }
    });
    let steps = "create_buffer: {name: x, size: 1G}; advance: ?; submit: {job: a, buffer: {use: x}}";
    let misses = |pause| {
        let violations = gone_at_once.lagging().violations(&parse(&steps.replace('?', pause)).unwrap());
        violations.iter().any(|found| found.signature.symptom == "started without it")
    };
    assert_eq!(["100s", "101s"].map(misses), [false, true]);
}

#[test]
fn a_job_waits_beside_free_space_only_for_the_lag_or_behind_another() {
    let waits = faulty("exact-buffer-waits");
    waits.lagging().edge(
        "buffer.progress",
        "submit: {job: a, buffer: {size: 4G}}; advance: ?",
        "102s",
        "103s",
    );
    let steps = "submit: {job: a, begin: 1h?}; submit: {job: b, buffer: {size: 4G}}; advance: 1m";
    waits.edge("buffer.progress", steps, ", buffer: {size: 1G}", "");
}

#[test]
fn an_empty_buffer_finds_space_in_a_full_pool_but_not_in_an_overfull_one() {
    let never_made = showing(|shown| {
        let own = BufferId::Job("a".into());
        events(shown).retain(|event| event.buffer() != Some(own));
        shown.burst_buffer.buffers.retain(|view| view.buffer != own);
    });
    let steps = "create_buffer: {name: x, size: 4G}; set_granularity: {pool: p, granularity: ?};
        submit: {job: a, buffer: {use: x, stage_in: held}}; advance: 1m";
    never_made.edge("buffer.progress", steps, "3G", "2G");
}

#[test]
fn space_is_kept_where_it_is_promised_and_can_be_foreseen() {
    let steps =
        "submit: {job: a, buffer: {size: 2G, pool: p}}; submit: {job: b, buffer: {size: 4G, pool: p}};
        submit: {job: c, buffer: {size: 1G, pool: p}}";
    let greedy = faulty("space-not-kept");
    assert!(!SOUND.trips("", steps));
    assert!(greedy.trips("buffer.space-kept", steps));
    assert!(!Twist { promise: |promises| promises.keeps_buffer_space = false, ..greedy }.trips("", steps));
    assert!(!greedy.trips("", &steps.replace("4G", "7G").replace("pool: p", "pool: more")));
    let regranulated = format!("set_granularity: {{pool: p, granularity: ?}}; {steps}");
    greedy.edge("buffer.space-kept", &regranulated, "512M", "1G");
}

#[test]
fn a_request_that_makes_no_sense_is_refused_with_its_cause() {
    for (steps, cause) in [
        ("submit: {job: a, buffer: {stage_in: held}}", "a buffer needs `size`, `use` or `destroy`"),
        ("submit: {job: a, buffer: {create: x}}", "`create` needs a `size`"),
        ("submit: {job: a, buffer: {size: 0}}", "from 1B to 4E"),
        ("submit: {job: a, buffer: {size: 1G, pool: q}}", "no pool `q`"),
        ("submit: {job: a, buffer: {use: x}}", "no earlier step makes a buffer `x`"),
        ("submit: {job: a, array: 0-1, buffer: {size: 1G}}", "an array cannot have a buffer"),
        ("submit: {job: a, health_check: soon}", "instant, held or a time"),
        ("create_buffer: {name: x, size: 1G}; create_buffer: {name: x, size: 1G}", "defined twice"),
        ("expect: {buffer: {size: 1G}}", "either `job` or `name`"),
    ] {
        let error = parse(steps).unwrap_err();
        assert!(error.contains("test.yaml") && error.contains(cause), "{error}");
    }
}

#[test]
fn generated_cases_read_back_from_their_files() {
    let mut target = Reference::new(None);
    let capabilities = target.describe().unwrap();
    for case in 0..40 {
        let generator = Generator::new(Choices::for_case(7, case), &capabilities, Some(Focus::Cray));
        let (mut made, _) = runner::generate(&mut target, &capabilities, generator, &mut |_| false);
        made.name = "case".into();
        assert_eq!(scenario::parse(Path::new("case.yaml"), &scenario::to_yaml(&made)).unwrap(), made);
    }
}
