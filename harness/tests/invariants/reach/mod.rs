//! The generator reaches every key with its edge values, and tries each change on each state of its subject.
//!
//! The keys come from the schema of a scenario, so a new one fails here until it is generated.

mod edges;
mod sight;
mod states;

use std::collections::BTreeSet;

use schedcheck::runner;
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Focus, Target};
use sight::Watched;

const MOST_CASES: u64 = 100_000;

/// A key, as in `submit.limit`, and an edge of its value or a state of its subject.
type Goal = (String, String);

/// The goals that a section of `unreached.txt` excuses. A row is `KEYS: EDGES`, and `*` stands for any.
struct Unreached(Vec<[Vec<&'static str>; 2]>);

impl Unreached {
    fn of(section: &str) -> Unreached {
        let (_, text) = include_str!("unreached.txt").split_once(section).unwrap();
        let lines = text.lines().take_while(|line| !line.starts_with('['));
        let rows = lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':'));
        Unreached(rows.map(|row| [row.0, row.1].map(|words| words.split_whitespace().collect())).collect())
    }

    fn has(&self, (key, edge): &Goal) -> bool {
        let has = |words: &[&str], word: &str| {
            words.iter().any(|it| it.strip_suffix('*').map_or(*it == word, |start| word.starts_with(start)))
        };
        self.0.iter().any(|[keys, edges]| has(keys, key) && has(edges, edge))
    }
}

#[test]
fn every_key_comes_with_each_of_its_edges_and_every_change_meets_each_state() {
    let schema = edges::Schema::of_scenario();
    let due = |goals: BTreeSet<Goal>, section| -> BTreeSet<Goal> {
        let unreached = Unreached::of(section);
        goals.into_iter().filter(|goal| !unreached.has(goal)).collect()
    };
    let mut edges = due(schema.goals(), "[edges]");
    let mut states = due(states::goals(&schema.goals()), "[states]");
    assert!(edges.len() > 500 && states.len() > 500, "{} edges and {} states", edges.len(), states.len());

    let mut target = Watched::default();
    let capabilities = target.describe().unwrap();
    for case in 0..MOST_CASES {
        let focus =
            [None, None, Some(Focus::Cray), Some(Focus::Bluegene), Some(Focus::Resources)][case as usize % 5];
        let generator = Generator::new(Choices::for_case(1, case), &capabilities, focus);
        // The other cases would add little but time.
        if case > 500 && !generator.leans_to_edges() {
            continue;
        }
        let (scenario, _) = runner::generate(&mut target, &capabilities, generator, &mut |_| false);
        schema.strike(&scenario, &target.sights, &mut edges);
        states::strike(&target.sights, &mut states);
        if edges.is_empty() && states.is_empty() {
            return println!("all is reached in {case} cases");
        }
    }
    let lines: Vec<String> = edges.iter().chain(&states).map(|(key, it)| format!("{key}: {it}")).collect();
    panic!("the generator never makes these:\n{}", lines.join("\n"));
}
