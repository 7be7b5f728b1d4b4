//! Blue Gene: its files, its faults, and each exemption of the invariants with a case just outside it.

use std::path::Path;

use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck::{runner, scenario};
use schedcheck_models::*;
use schedcheck_reference::Reference;
use schedcheck_reports::{Status, Verdict};

/// The reference, with a fault or with changes to what goes into it and comes out of it.
struct Bent {
    inner: Reference,
    lacks: Option<Feature>,
    config: fn(&mut BlueGene),
    action: fn(&mut Action),
    seen: fn(&mut Observation),
    crash_loses: Seconds,
}

fn sound() -> Bent {
    let (inner, crash_loses) = (Reference::new(None), Seconds::ZERO);
    Bent { inner, lacks: None, config: |_| {}, action: |_| {}, seen: |_| {}, crash_loses }
}

fn faulty(fault: &str) -> Bent {
    Bent { inner: Reference::new(Some(fault.parse().unwrap())), ..sound() }
}

impl Target for Bent {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.inner.describe()?;
        capabilities.features.retain(|feature| Some(*feature) != self.lacks);
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let mut cluster = cluster.clone();
        cluster.bluegene.as_deref_mut().into_iter().for_each(self.config);
        let (promises, seen) = self.inner.start(&cluster)?;
        Ok((Promises { crash_loses: self.crash_loses, ..promises }, seen))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let mut actions = actions.to_vec();
        actions.iter_mut().for_each(self.action);
        let (replies, mut seen) = self.inner.step(at, &actions)?;
        (self.seen)(&mut seen);
        Ok((replies, seen))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.inner.audit(audit)
    }
}

/// `settings` are those of `bluegene`, and after a `|` those of the cluster. `;` parts the steps.
fn parse(midplanes: &str, settings: &str, steps: &str) -> Result<Scenario, String> {
    let (model, cpus) = if midplanes.starts_with("bgp") { ("p", 2048) } else { ("q", 8192) };
    let (own, others) = settings.split_once('|').unwrap_or((settings, ""));
    let nodes = format!("[{{names: \"{midplanes}\", cpus: {cpus}}}]");
    let steps: String = steps.split(';').map(|step| format!("\n  - {}", step.trim())).collect();
    let text = format!(
        "schema: 1\ncluster: {{nodes: {nodes}, bluegene: {{model: {model}, {own}}}, {others}}}\nsteps:{steps}\n"
    );
    scenario::parse(Path::new("case.yaml"), &text).map_err(|error| error.to_string())
}

/// The first violation, as `invariant: symptom`, or `none`.
fn first_of(mut target: Bent, scenario: &Scenario) -> String {
    let capabilities = target.describe().unwrap();
    let outcome = runner::play(&mut target, &capabilities, scenario, &mut |_| true);
    assert_eq!(outcome.error, None);
    let first = outcome.violations.first();
    first.map_or("none".into(), |first| format!("{}: {}", first.invariant, first.signature.symptom))
}

fn judged(target: Bent, midplanes: &str, settings: &str, steps: &str) -> String {
    first_of(target, &parse(midplanes, settings, steps).unwrap())
}

fn built_in(name: &str) -> Scenario {
    scenario::gather(&[name.into()]).unwrap().remove(0).scenario
}

fn campaign(seed: u64, cases: u64) -> Campaign {
    Campaign { seed, cases: Some(cases), focus: Some(Focus::Bluegene), ..Campaign::default() }
}

fn edit_block(job: &mut JobView, edit: impl Fn(&mut JobBlock)) {
    job.block.iter_mut().map(std::sync::Arc::make_mut).for_each(edit);
}

#[test]
fn the_scenarios_pass_and_survive_saving() {
    let suite = scenario::gather(&["bluegene".into()]).unwrap();
    for written in &suite {
        assert_eq!(first_of(sound(), &written.scenario), "none", "{}", written.source);
        let saved = scenario::to_yaml(&written.scenario);
        assert_eq!(scenario::parse(Path::new("saved.yaml"), &saved).unwrap(), written.scenario);
    }
}

#[test]
fn the_incident_trips_the_plan_without_its_expects() {
    for name in ["busy-midplane-is-not-free", "busy-midplane-is-not-free-at-scale"] {
        let mut scenario = built_in(name);
        scenario.steps.retain(|step| !matches!(step, Step::Expect(_)));
        let found = first_of(faulty("busy-midplane-looks-free"), &scenario);
        assert_eq!(found, "plan.feasible: planned block is not free by then", "{name}");
    }
}

#[test]
fn fuzzing_the_sound_reference_applies_every_block_invariant_and_finds_nothing() {
    let report = fuzz(&Setup::new(&|| Box::new(sound())), &campaign(1, 1000));
    assert_eq!((report.verdict, report.unsupported_cases), (Verdict::Pass, 0));
    let judged = |id: &str| id.starts_with("block.") || id.starts_with("plan.");
    for invariant in report.invariants.iter().filter(|invariant| judged(&invariant.id)) {
        assert_eq!(invariant.status, Status::Passed, "{}", invariant.id);
    }
}

#[test]
fn generated_cases_are_valid_files() {
    let mut target = sound();
    let capabilities = target.describe().unwrap();
    for case in 0..100 {
        let generator = Generator::new(Choices::for_case(2, case), &capabilities, Some(Focus::Bluegene));
        let (mut played, outcome) = runner::generate(&mut target, &capabilities, generator, &mut |_| true);
        assert!(played.cluster.bluegene.is_some());
        played.name = format!("case-{case}");
        if outcome.skipped.is_empty() {
            assert_eq!(scenario::parse(Path::new("case.yaml"), &scenario::to_yaml(&played)).unwrap(), played);
        }
    }
}

#[test]
fn a_target_that_is_no_blue_gene_passes_nothing() {
    let new_target = || Box::new(Bent { lacks: Some(Feature::BlueGene), ..sound() }) as Box<dyn Target>;
    let suite = run(&Setup::new(&new_target), &scenario::gather(&["bluegene".into()]).unwrap());
    assert!(suite.scenarios.iter().all(|scenario| scenario.status == Status::Unsupported));
    for report in [suite, fuzz(&Setup::new(&new_target), &campaign(1, 20))] {
        assert_eq!(report.verdict, Verdict::Inconclusive);
        let blocks = report.invariants.iter().filter(|invariant| invariant.id.starts_with("block."));
        assert_eq!(blocks.map(|invariant| invariant.status).collect::<Vec<_>>(), [Status::Unsupported; 7]);
    }
}

#[test]
fn hostlists_spell_boxes() {
    let names =
        |text: &str| text.parse::<Hostlist>().map(|list| list.iter().map(Name::as_str).collect::<Vec<_>>());
    assert_eq!(names("bgp[000x011]").unwrap(), ["bgp000", "bgp001", "bgp010", "bgp011"]);
    assert_eq!(names("bgp[900xA00,C01,002]").unwrap(), ["bgp900", "bgpA00", "bgpC01", "bgp002"]);
    assert_eq!(names("bgq[0000x3233]").unwrap().len(), 192);
    for (text, cause) in [
        ("bgp[011x000]", "runs backwards"),
        ("bgp[000x0011]", "is no box"),
        ("bgp[000x00a]", "is no box"),
        ("bgq[00000xZZZZZ]", "more than 500000 nodes"),
    ] {
        assert!(names(text).unwrap_err().0.contains(cause), "{text}");
    }
}

#[test]
fn node_cards_of_a_q_count_up_through_y_z_a_x() {
    let cluster = parse("bgq0000", "io_nodes: 16", "restart").unwrap().cluster.complete();
    let mut target = sound();
    target.start(&cluster).unwrap();
    let request = Request { job: "a".into(), cnodes: Some(32), ..Request::default() };
    let (_, seen) = target.step(Seconds::ZERO, &[Action::Submit(Box::new(request))]).unwrap();
    let parts: Vec<String> =
        seen.blocks.iter().map(|block| block.site.part.as_ref().unwrap().to_string()).collect();
    assert_eq!(parts, ["00000x11111", "00200x11311", "00020x11331", "20000x31331", "02000x33331"]);
}

#[test]
fn what_a_blue_gene_does_not_have_is_refused_with_its_cause() {
    let listed = |blocks: &str| format!("layout: static, blocks: [{blocks}]");
    let machines = [
        ("bgp[000,002]", "".into(), "must fill a box that starts at zero, such as 000x002"),
        ("bgp1", "".into(), "must end in 3 coordinates"),
        ("bgq[0000x7777]", "".into(), "at most 512 midplanes"),
        ("bgq0000", "io_nodes: 32".into(), "has one of [1, 2, 4, 8, 16] I/O nodes"),
        ("bgp000", "sub_blocks: true".into(), "only a Blue Gene/Q"),
        ("bgp000", "deny_passthrough: [a]".into(), "the dimensions x, y and z"),
        ("bgp000", "blocks: [{midplanes: bgp000}]".into(), "a dynamic layout makes its own blocks"),
        ("bgp000", "| select: whole-node".into(), "gives each job a block"),
        ("bgp000", "| preempt: {by: qos, mode: suspend}".into(), "cannot suspend"),
        ("bgp000", listed("{midplanes: bgp000, part: 1-2}"), "a multiple of its own size"),
        ("bgp000", listed("{midplanes: bgp000, part: 0-2}"), "and not 192"),
        ("bgp000", listed("{midplanes: bgp000, part: 8}"), "the I/O nodes 0-7"),
        ("bgq0000", listed("{midplanes: bgq0000, part: 00000x31111}"), "a run of node cards"),
        ("bgp[000x011]", listed("{midplanes: \"bgp[000,011]\"}"), "form a box"),
        ("bgp[000x001]", listed("{midplanes: bgp000}, {midplanes: bgp000, part: 0}"), "shares compute nodes"),
        (
            "bgp[000x003]",
            listed("{midplanes: \"bgp[000x001]\"}, {midplanes: \"bgp[002x003]\"}"),
            "shares cables",
        ),
    ];
    for (midplanes, settings, cause) in machines {
        let error = parse(midplanes, &settings, "restart").unwrap_err();
        assert!(error.contains(cause) && error.contains("case.yaml"), "{error}");
    }
    for (step, cause) in [
        ("submit: {job: a, cpus: 4}", "whole compute nodes"),
        ("submit: {job: a, nodes: 1, cnodes: 64}", "only one of"),
        ("submit: {job: a, cnodes: 0}", "at least one compute node"),
        ("submit: {job: a, geometry: 1x1x1x1}", "has 3 lengths"),
        ("submit: {job: a, connection: [mesh, torus, torus]}", "give one connection"),
        ("submit: {job: a}; suspend: a", "cannot suspend"),
        ("remove_nodes: bgp000", "fixed by its wiring"),
        ("block_error: {midplane: bgp000, io_node: 8}", "from 0 to 7"),
        ("block_error: bgp111", "has no node `bgp111`"),
        ("expect: {blocks: {midplane: bgp000}}", "expects nothing"),
        ("expect: {blocks: {job: b, count: 1}}", "no earlier step submits"),
    ] {
        let error = parse("bgp[000x001]", "", step).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    for step in ["submit: {job: a, cnodes: 64}", "fail_boot: n0", "expect: {blocks: {count: 0}}"] {
        let text = format!("schema: 1\ncluster: {{nodes: [{{names: n0}}]}}\nsteps:\n  - {step}\n");
        let error = scenario::parse(Path::new("case.yaml"), &text).unwrap_err().to_string();
        assert!(error.contains("this needs a Blue Gene"), "{error}");
    }
}

#[test]
fn cables_are_judged_everywhere_but_along_the_x_of_a_p() {
    let (two, one) = ("submit: {job: a, nodes: 2}; submit: {job: b, nodes: 2}", "submit: {job: a, nodes: 2}");
    for (midplanes, is_judged) in [("bgp[000x300]", false), ("bgp[000x030]", true), ("bgq[0000x0300]", true)]
    {
        let or_none = |found| if is_judged { found } else { "none" };
        let found = judged(faulty("torus-takes-no-ring"), midplanes, "", two);
        assert_eq!(found, or_none("block.wiring: blocks share a cable"));
        let found = judged(faulty("pass-through-not-denied"), midplanes, "deny_passthrough: [x, \"y\"]", one);
        assert_eq!(found, or_none("block.wiring: denied pass-through"));
    }
}

#[test]
fn a_block_may_wait_beside_a_booted_one_but_not_boot() {
    let scenario = built_in("overlap-layout");
    let found = first_of(faulty("idle-block-stays-booted"), &scenario);
    assert_eq!(found, "block.exclusive: blocks booted share nodes");
}

#[test]
fn only_a_block_that_is_being_destroyed_may_overlap_in_a_dynamic_layout() {
    let steps = "submit: {job: a}; finish: a; submit: {job: b, cnodes: 64}";
    assert_eq!(judged(sound(), "bgp000", "term: 1m", steps), "none");
    let seen = |seen: &mut Observation| {
        seen.blocks
            .iter_mut()
            .filter(|view| view.state == BlockState::Term)
            .for_each(|view| view.state = BlockState::Free)
    };
    assert_eq!(
        judged(Bent { seen, ..sound() }, "bgp000", "term: 1m", steps),
        "block.layout: dynamic blocks overlap"
    );
}

#[test]
fn a_listed_layout_has_just_its_blocks() {
    let scenario = built_in("static-layout");
    let fewer = Bent { config: |config| drop(config.blocks.pop()), ..sound() };
    assert_eq!(first_of(fewer, &scenario), "block.layout: listed block is missing");
    let moved = Bent { config: |config| config.blocks[0].part = Some(Part::IoNodes(0, 0)), ..sound() };
    assert_eq!(first_of(moved, &scenario), "block.layout: block is not listed");
}

#[test]
fn an_error_misses_only_a_block_that_is_being_destroyed() {
    let steps = "submit: {job: a}; finish: a; submit: {job: b, cnodes: 64}; block_error: {midplane: bgp000, io_node: 7}";
    assert_eq!(judged(sound(), "bgp000", "term: 1m", steps), "none");
    let seen = |seen: &mut Observation| seen.blocks.iter_mut().for_each(|view| view.error = false);
    assert_eq!(judged(Bent { seen, ..sound() }, "bgp000", "term: 1m", steps), "block.state: error not shown");
}

#[test]
fn a_dynamic_block_in_error_is_not_freed_to_make_way() {
    let steps = "submit: {job: a}; finish: a; block_error: bgp000; submit: {job: b, cnodes: 64}";
    let found = judged(faulty("block-in-error-used"), "bgp000", "term: 1m", steps);
    assert_eq!(found, "block.state: job on a block in error");
}

#[test]
fn an_error_excuses_only_the_requeue_of_its_own_jobs() {
    let action = |action: &mut Action| {
        if let Action::BlockError(at) = action {
            at.io_node = 0;
        }
    };
    let found = first_of(Bent { action, ..sound() }, &built_in("block-error"));
    assert_eq!(found, "job.transition: running to pending without a cause");
}

#[test]
fn only_a_crash_that_may_lose_commands_may_lose_an_error() {
    let lossy = || Bent { crash_loses: Seconds(5), ..faulty("restart-forgets-block-error") };
    let steps = |last: &str| format!("block_error: bgp000; {last}");
    assert_eq!(judged(lossy(), "bgp000", "layout: static", &steps("crash")), "none");
    for last in ["restart", "advance: 1m; crash"] {
        assert_eq!(
            judged(lossy(), "bgp000", "layout: static", &steps(last)),
            "state.preserved: error not shown"
        );
    }
}

#[test]
fn just_the_last_failed_boot_drains() {
    let scenario = built_in("failed-boots-drain");
    let hasty = Bent { config: |config| config.boot_attempts = Some(1), ..sound() };
    assert_eq!(first_of(hasty, &scenario), "job.transition: running to pending without a cause");
    let stubborn = Bent { config: |config| config.boot_attempts = Some(3), ..sound() };
    assert_eq!(first_of(stubborn, &scenario), "block.state: failed boots drain nothing");
    let hasty = Bent { config: |config| config.boot_attempts = Some(1), ..sound() };
    let found = judged(hasty, "bgp000", "boot: 3m", "submit: {job: a}; cancel: a; fail_boot: bgp000");
    assert_eq!(found, "node.service: drained without a cause");
}

#[test]
fn a_boot_takes_its_time_and_no_more() {
    let steps = "submit: {job: a}; advance: 1m; advance: 30m";
    let quick = Bent { config: |config| config.boot = Seconds(30), ..sound() };
    assert_eq!(judged(quick, "bgp000", "boot: 3m", steps), "block.state: ready without booting");
    let slow = Bent { config: |config| config.boot = Seconds::minutes(4), ..sound() };
    assert_eq!(judged(slow, "bgp000", "boot: 3m", steps), "block.state: block never boots");
}

#[test]
fn a_sub_block_has_no_side_of_three_and_a_job_has_a_block() {
    let steps = "submit: {job: a, cnodes: 4}";
    let seen = |seen: &mut Observation| {
        seen.jobs
            .iter_mut()
            .for_each(|job| edit_block(job, |block| block.sub_block = "00000x20000".parse().ok()))
    };
    let found = judged(Bent { seen, ..sound() }, "bgq0000", "sub_blocks: true", steps);
    assert_eq!(found, "block.sub-block: box has a side of three");
    let seen = |seen: &mut Observation| {
        seen.jobs.iter_mut().for_each(|job| edit_block(job, |block| block.name = None))
    };
    assert_eq!(
        judged(Bent { seen, ..sound() }, "bgq0000", "", steps),
        "block.as-requested: job has no block"
    );
}

/// The fault leaves a released job waiting for ever, which is a finding just where it could have a block.
#[test]
fn free_nodes_are_a_witness_only_where_a_block_can_be_made_of_them() {
    let stalled = |midplanes: &str, settings: &str, before: &str, request: &str| {
        let steps = format!("{before}; submit: {{job: w, hold: true, {request}}}; release: w; advance: 10m");
        let target = Bent { lacks: Some(Feature::Estimates), ..faulty("released-job-not-queued") };
        judged(target, midplanes, settings, &steps).starts_with("plan.")
    };
    let pair =
        |connection| format!("submit: {{job: a, nodelist: \"bgq[0000x0001]\", connection: {connection}}}");
    assert!(!stalled("bgq[0000x0003]", "", &pair("torus"), "nodes: 2, connection: mesh"));
    assert!(stalled("bgq[0000x0003]", "", &pair("mesh"), "nodes: 2, connection: mesh"));
    assert!(stalled("bgq[0000x0003]", "", &pair("torus"), "nodes: 1"));

    let quarters = "submit: {job: q, cnodes: 128, array: 0-3}; finish: q_1";
    assert!(!stalled("bgp000", "", &format!("{quarters}; finish: q_2"), "cnodes: 256"));
    assert!(stalled("bgp000", "", &format!("{quarters}; finish: q_0"), "cnodes: 256"));
    assert!(stalled("bgq0000", "sub_blocks: true", quarters, "cnodes: 3"));

    let halves = "submit: {job: a, cnodes: 256}; finish: a; block_error: bgp000";
    assert!(!stalled("bgp000", "", halves, "cnodes: 512"));
    assert!(stalled("bgp000", "", halves, "cnodes: 256"));

    // A higher job of another partition may keep cables, but no midplane, from a lower one.
    let apart = "| partitions: [{name: p, nodes: \"bgq[0000x0001]\"}, {name: q, nodes: \"bgq[0002x0003]\"}]";
    let higher = "submit: {job: a, limit: 30m}; submit: {job: b, nodes: 2}";
    assert!(!stalled("bgq[0000x0003]", apart, higher, "nodes: 2, partition: q"));
    assert!(stalled("bgq[0000x0003]", apart, higher, "nodes: 1, partition: q"));
}

fn edit_request(seen: &mut Observation, edit: impl Fn(&mut BlockTerms)) {
    let terms = seen.jobs.iter_mut().map(|job| std::sync::Arc::make_mut(&mut job.terms));
    terms.flat_map(|terms| &mut terms.block).map(std::sync::Arc::make_mut).for_each(edit);
}

#[test]
fn a_size_may_read_back_as_granted_and_no_other_way() {
    let steps = "submit: {job: a, cnodes: 40}";
    let rounded = Bent { seen: |seen| edit_request(seen, |asked| asked.cnodes = 64), ..sound() };
    assert_eq!(judged(rounded, "bgp000", "", steps), "none");
    let between = Bent { seen: |seen| edit_request(seen, |asked| asked.cnodes = 63), ..sound() };
    assert_eq!(judged(between, "bgp000", "", steps), "state.reads-back: compute nodes differs");
}

#[test]
fn only_a_job_that_has_started_may_show_another_shape_and_it_is_held_to_its_own() {
    let bent = || Bent { seen: |seen| edit_request(seen, |asked| asked.connection.clear()), ..sound() };
    let (machine, mesh) = ("bgq[0000x0001]", "submit: {job: a, nodes: 2, connection: mesh");
    assert_eq!(judged(bent(), machine, "", &format!("{mesh}}}")), "none");
    assert_eq!(judged(bent(), machine, "", "submit: {job: a, connection: mesh, hold: true}"), "none");
    let held = format!("{mesh}, hold: true}}");
    assert_eq!(judged(bent(), machine, "", &held), "state.reads-back: block request differs");
    let action = |action: &mut Action| {
        if let Action::Submit(request) = action {
            request.connection.clear();
        }
    };
    let found = judged(Bent { action, ..sound() }, machine, "", &format!("{mesh}}}"));
    assert_eq!(found, "block.as-requested: connection");
}

#[test]
fn a_midplane_may_show_any_memory_but_not_other_cpus() {
    let seen = |seen: &mut Observation| seen.nodes.iter_mut().for_each(|node| node.capacity.memory.0 *= 2);
    assert_eq!(judged(Bent { seen, ..sound() }, "bgp000", "", "submit: {job: a, cnodes: 64}"), "none");
    let seen = |seen: &mut Observation| seen.nodes.iter_mut().for_each(|node| node.capacity.cpus *= 2);
    assert_eq!(
        judged(Bent { seen, ..sound() }, "bgp000", "", "submit: {job: a, cnodes: 64}"),
        "state.reads-back: cpus differs"
    );
}

#[test]
fn a_job_is_refused_only_for_want_of_a_block_or_by_policy() {
    let action = |action: &mut Action| {
        if let Action::Submit(request) = action {
            request.user = Some("nobody".into());
        }
    };
    let refusing = |settings, steps| judged(Bent { action, ..sound() }, "bgp000", settings, steps);
    let small = "submit: {job: a, cnodes: 64}";
    assert_eq!(refusing("", small), "block.layout: small block refused");
    assert_eq!(refusing("", "submit: {job: a}"), "block.layout: block refused");
    assert_eq!(refusing("layout: static, blocks: [{midplanes: bgp000, part: 0-1}]", small), "none");
    assert_eq!(refusing("| partitions: [{name: p, max_time: 2h}]", small), "none");
    assert_eq!(refusing("", "drain: bgp000; submit: {job: a, cnodes: 64}"), "none");
    assert_eq!(refusing("", "submit: {job: a, cnodes: 64, hold: true}"), "none");
}

#[test]
fn only_a_job_that_no_block_could_serve_may_be_held() {
    // The reference is given another size, which it accepts, and shows the job as held.
    let action = |action: &mut Action| {
        if let Action::Submit(request) = action {
            (request.cnodes, request.hold) = (Some(128), true);
        }
    };
    let seen = |seen: &mut Observation| edit_request(seen, |asked| asked.cnodes = 64);
    let with = |parts: &str| {
        let layout = format!("layout: static, blocks: [{{midplanes: bgp000, part: 0-1}}{parts}]");
        judged(Bent { action, seen, ..sound() }, "bgp000", &layout, "submit: {job: a, cnodes: 64}")
    };
    assert_eq!(with(""), "none");
    assert_eq!(with(", {midplanes: bgp000, part: \"2\"}"), "job.transition: held without a cause");
}
