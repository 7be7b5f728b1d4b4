//! Tables of histories, each with the verdict that it must get. `README.md` explains their format.

mod case;
mod excuses;
mod play;
mod stage;

use case::Case;

/// `SHOW_EXCUSES=1` prints what each row counted.
fn check(name: &str, table: &str) {
    let mut wrong = Vec::new();
    let cases = Case::all_in(table);
    assert!(!cases.is_empty(), "the table has no rows");
    for case in cases {
        let (verdict, tally) = play::verdict(&case);
        let counted = Vec::from_iter(tally.excuses().map(|(_, excuse, _)| excuse.name()));
        if std::env::var_os("SHOW_EXCUSES").is_some() {
            println!("{name}.txt:{}: {}", case.line, counted.join(" "));
        }
        if verdict != case.verdict || !case.by.iter().all(|name| counted.contains(&name.as_str())) {
            wrong.push(format!(
                "line {}: {}\n  wanted {} {:?}\n  got    {verdict} {counted:?}",
                case.line, case.rule, case.verdict, case.by
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

macro_rules! tables {
    ($($name:ident),+) => {
        const TABLES: &[&str] = &[$(include_str!(concat!(stringify!($name), ".txt"))),+];

        $(#[test]
        fn $name() {
            check(stringify!($name), include_str!(concat!(stringify!($name), ".txt")));
        })+
    };
}

tables!(
    answers,
    audits,
    blocks,
    buffers,
    dues,
    duties,
    health,
    jobs,
    leeway,
    limits,
    nodes,
    plans,
    readings,
    records,
    reservations,
    resources,
    signatures,
    taints,
    usage
);
