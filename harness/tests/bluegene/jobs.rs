//! The exemptions for what a job asks for, is given and waits for.

use schedcheck_models::*;

use crate::bent::{Bent, faulty, judged, sound};

fn edit_block(job: &mut JobView, edit: impl Fn(&mut JobBlock)) {
    job.block.iter_mut().map(std::sync::Arc::make_mut).for_each(edit);
}

fn edit_request(seen: &mut Observation, edit: impl Fn(&mut BlockTerms)) {
    let terms = seen.jobs.iter_mut().map(|job| std::sync::Arc::make_mut(&mut job.terms));
    terms.flat_map(|terms| &mut terms.block).map(std::sync::Arc::make_mut).for_each(edit);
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

#[test]
fn a_size_may_read_back_as_granted_and_no_other_way() {
    let steps = "submit: {job: a, cnodes: 40}";
    let quirk = Some("rounded-size-shown");
    let rounded = Bent { quirk, seen: |seen| edit_request(seen, |asked| asked.cnodes = 64), ..sound() };
    assert_eq!(judged(rounded, "bgp000", "", steps), "none");
    let between = Bent { quirk, seen: |seen| edit_request(seen, |asked| asked.cnodes = 63), ..sound() };
    assert_eq!(judged(between, "bgp000", "", steps), "state.reads-back: compute nodes differs");
}

#[test]
fn only_a_job_that_has_started_may_show_another_shape_and_it_is_held_to_its_own() {
    let quirk = Some("shape-of-block-shown");
    let bent =
        || Bent { quirk, seen: |seen| edit_request(seen, |asked| asked.connection.clear()), ..sound() };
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
    let found = judged(Bent { action, quirk, ..sound() }, machine, "", &format!("{mesh}}}"));
    assert_eq!(found, "block.as-requested: connection");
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
