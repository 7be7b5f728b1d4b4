//! The pages that end with what the code says. `UPDATE_DOCS=1` writes that there.

use std::cmp::Reverse;
use std::{env, fs};

use schedcheck::catalogue::{areas, faults};
use schedcheck::drive::certify::{COARSEST_RESOLUTION, MOST_DECLINED, PROFILES, Profile, SHORTEST_WINDOW};
use schedcheck::drive::demands;
use schedcheck_judge::INVARIANTS;
use schedcheck_models::Feature;

use crate::shell::in_project;

const MARK: &str = "<!-- The rest is made by harness/tests/manual/generated.rs. -->\n";

/// Returns the page's own text, which stands before the mark.
fn ends_with(page: &str, made: &str) -> String {
    let text = fs::read_to_string(in_project(page)).unwrap();
    let (own, old) = text.split_once(MARK).expect("the page has its mark");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(in_project(page), [own, MARK, made].concat()).unwrap();
    } else {
        assert!(old == made, "{page} is stale: run this test with UPDATE_DOCS=1");
    }
    own.into()
}

fn table(title: &str, columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("\n## {title}\n\n| {} |\n|{}\n{rows}", columns.join(" | "), "---|".repeat(columns.len()))
}

#[test]
fn the_page_of_requirements_has_each_demand_and_profile() {
    let demand = |(name, percent, free, what)| {
        vec![format!("`{name}`"), format!("{percent}%"), format!("{free}"), what]
    };
    let words =
        |features: Vec<Feature>| features.into_iter().map(Feature::word).collect::<Vec<_>>().join(", ");
    let profile = |profile: &Profile| {
        let (required, optional) = (words(profile.required().collect()), words(profile.optional.into()));
        vec![format!("`{}`", profile.name), profile.areas.join(", "), required, optional]
    };
    let counts = INVARIANTS.iter().map(|invariant| {
        let least = |profile: &Profile| profile.counts().find(|(id, _)| *id == invariant.id);
        let cells =
            PROFILES.iter().map(|profile| least(profile).map_or(String::new(), |(_, n)| n.to_string()));
        [format!("`{}`", invariant.id)].into_iter().chain(cells).collect::<Vec<_>>()
    });
    let names: Vec<&str> =
        ["Invariant"].into_iter().chain(PROFILES.iter().map(|profile| profile.name)).collect();
    let made = [
        table("Demands", &["Demand", "Share", "Free", "Counts that"], demands().map(demand)),
        table(
            "Profiles",
            &["Profile", "Scenarios", "The target must declare", "Also played if declared"],
            PROFILES.iter().map(profile),
        ),
        format!(
            "\nEach also plays {} generated cases from seed 1. Of those that it must run for a pass, the target may decline {MOST_DECLINED}.\n",
            Profile::CASES
        ),
        table("Least counts", &names, counts.filter(|cells| cells[1..].iter().any(|cell| !cell.is_empty()))),
    ];
    let own = ends_with("docs/requirements.md", &made.concat());
    for limit in [format!("| {} s |", COARSEST_RESOLUTION.0), format!("| {SHORTEST_WINDOW} |")] {
        assert!(own.contains(&limit), "docs/requirements.md lacks {limit}");
    }
}

#[test]
fn the_page_of_invariants_has_each_rule_with_its_excuses() {
    let sections = INVARIANTS.iter().map(|invariant| {
        let explanation = invariant.explanation().replace(".*", ".\\*");
        format!("\n## `{}`\n\n**{}**\n\n{explanation}\n", invariant.id, invariant.holds)
    });
    ends_with("docs/invariants.md", &sections.collect::<String>());
}

#[test]
fn the_page_of_findings_has_the_catalogue() {
    let mut ranked: Vec<_> = faults().collect();
    ranked.sort_by_key(|fault| Reverse(fault.severity));
    let rows = ranked.into_iter().map(|fault| {
        vec![
            fault.severity.to_string(),
            format!("[{}](#{})", fault.title, fault.name),
            fault.releases.to_string(),
        ]
    });
    let mut made = table("By severity", &["Severity", "Fault", "Releases"], rows);
    for area in areas() {
        made += &format!("\n## {}\n", area.title);
        made.extend(area.about.iter().map(|about| format!("\n{about}\n")));
        made.extend(area.faults.iter().map(|fault| format!("\n### {}\n\n{fault}", fault.name)));
    }
    ends_with("docs/findings.md", &made);
}

#[test]
fn the_page_of_invariants_accounts_for_every_field_that_a_target_shows() {
    let page = fs::read_to_string(in_project("docs/invariants.md")).unwrap();
    let schema = fs::read_to_string(in_project("docs/protocol.schema.json")).unwrap();
    let schema: serde_json::Value = serde_json::from_str(&schema).unwrap();
    let is_view = |name: &str| name.ends_with("View") && name != "NodeSetView";
    let views = Vec::from_iter(schema["$defs"].as_object().unwrap().iter().filter(|(name, _)| is_view(name)));
    assert!(views.len() > 5);
    for (name, view) in views {
        let row = page
            .lines()
            .find(|line| line.starts_with('|') && line.contains(&format!("`{name}`")))
            .expect(name);
        for field in view["properties"].as_object().unwrap().keys() {
            assert!(row.contains(&format!("`{field}`")), "the row of {name} lacks {field}");
        }
    }
}
