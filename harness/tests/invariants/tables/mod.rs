//! Tables of histories, each with the verdict that it must get. `docs/faults.md` explains their format.

mod case;
mod play;
mod stage;

use case::Case;

fn check(table: &str) {
    let mut wrong = Vec::new();
    let cases = Case::all_in(table);
    assert!(!cases.is_empty(), "the table has no rows");
    for case in cases {
        let verdict = play::verdict(&case);
        if verdict != case.verdict {
            wrong.push(format!(
                "line {}: {}\n  wanted {}\n  got    {verdict}",
                case.line, case.rule, case.verdict
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

macro_rules! tables {
    ($($name:ident),+) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!(stringify!($name), ".txt")));
        }
    )+};
}

tables!(
    audits,
    blocks,
    buffers,
    jobs,
    leeway,
    limits,
    nodes,
    plans,
    readings,
    records,
    reservations,
    signatures,
    usage
);
