//! The exemptions for cables, layouts, errors and boots.

use schedcheck_models::*;

use crate::bent::{Bent, built_in, faulty, first_of, judged, sound};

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
fn a_midplane_may_show_any_memory_but_not_other_cpus() {
    let seen = |seen: &mut Observation| seen.nodes.iter_mut().for_each(|node| node.capacity.memory.0 *= 2);
    assert_eq!(judged(Bent { seen, ..sound() }, "bgp000", "", "submit: {job: a, cnodes: 64}"), "none");
    let seen = |seen: &mut Observation| seen.nodes.iter_mut().for_each(|node| node.capacity.cpus *= 2);
    assert_eq!(
        judged(Bent { seen, ..sound() }, "bgp000", "", "submit: {job: a, cnodes: 64}"),
        "state.reads-back: cpus differs"
    );
}
