//! How a Blue Gene is spelled, and what its files may not say.

use std::path::Path;

use schedcheck::{runner, scenario};
use schedcheck_judge::*;
use schedcheck_models::*;

use crate::bent::{parse, sound};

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
