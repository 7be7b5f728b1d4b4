//! `docs/invariants.md` ends with the catalog. `UPDATE_DOCS=1` writes it there.

use std::{env, fs};

use schedcheck_judge::INVARIANTS;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/invariants.md");
const MARK: &str = "<!-- The rest is made from models/judge/src/catalog. -->\n";

#[test]
fn the_manual_has_the_catalog() {
    let page = fs::read_to_string(PAGE).unwrap();
    let mut wanted = page.split_once(MARK).expect("the page has its mark").0.to_string() + MARK;
    for invariant in INVARIANTS {
        let explanation = invariant.explanation().replace(".*", ".\\*");
        wanted += &format!("\n## `{}`\n\n**{}**\n\n{explanation}\n", invariant.id, invariant.holds);
    }
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, &wanted).unwrap();
    } else {
        assert!(page == wanted, "docs/invariants.md is stale: run this test with UPDATE_DOCS=1");
    }
}
