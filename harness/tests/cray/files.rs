//! What a file may not say of a buffer, and that generated cases load again.

use std::path::Path;

use schedcheck::{runner, scenario};
use schedcheck_judge::*;
use schedcheck_models::*;
use schedcheck_reference::Reference;

use crate::twist::parse;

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
