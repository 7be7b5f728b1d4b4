//! The README and the tutorials do what they say, and the manual's links lead somewhere.
#![cfg(target_os = "linux")]

#[path = "manual/generated.rs"]
mod generated;
#[path = "manual/shell.rs"]
mod shell;

use std::fs;
use std::path::{Path, PathBuf};

use self::shell::{blocks, in_project, shell};

/// Runs each command of a page's `sh` blocks in one folder, and returns how many it ran.
///
/// A command exits with 0, unless its comment begins `# exits with N`. One whose comment begins `# takes` or
/// `# needs` is not run, but schedcheck must know its options. Each line of a `text` block is in the output of
/// the block before it, where `...` stands for the rest of a line.
fn follow(page: &str) -> usize {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(in_project("examples"), folder.path().join("examples")).unwrap();
    let (mut output, mut played) = (String::new(), 0);
    for (language, block) in blocks(page) {
        if language == "text" {
            let is_missing = |line: &&str| !output.contains(line.trim().trim_end_matches("..."));
            assert_eq!(block.lines().find(is_missing), None, "{page}: {output}");
        } else if language == "sh" {
            output.clear();
            for line in block.replace("\\\n", "").lines() {
                let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
                let script = if !comment.starts_with("takes ") && !comment.starts_with("needs ") {
                    played += 1;
                    command.to_string()
                } else if command.starts_with("schedcheck ") {
                    format!("{command} --help")
                } else {
                    continue;
                };
                let wanted = comment.strip_prefix("exits with ").map_or("0", |rest| &rest[..1]);
                let (code, printed) = shell(folder.path(), &script);
                assert_eq!(code.to_string(), wanted, "{page}: {line}\n{printed}");
                output += &printed;
            }
        }
    }
    played
}

#[test]
fn the_readme_does_what_it_says() {
    assert!(follow("README.md") >= 3);
}

#[test]
fn a_release_is_validated_as_the_tutorial_says() {
    assert!(follow("docs/validate.md") >= 4);
}

#[test]
fn a_night_goes_as_the_tutorial_says() {
    assert!(follow("docs/nightly.md") >= 4);
}

#[test]
fn an_integration_is_certified_as_the_tutorial_says() {
    assert!(follow("docs/certification.md") >= 4);
}

#[test]
fn a_ticket_becomes_a_regression_test_as_the_tutorial_says() {
    let page = "docs/workbench.md";
    assert!(follow(page) >= 6);
    let scenario = fs::read_to_string(in_project("examples/ticket.yaml")).unwrap();
    assert!(blocks(page).contains(&("yaml".into(), scenario)));
}

#[test]
fn an_adapter_is_written_as_the_tutorial_says() {
    let page = "docs/adapter-tutorial.md";
    assert!(follow(page) >= 8);
    let source = |name| fs::read_to_string(in_project(&format!("examples/python/{name}.py"))).unwrap();
    let sources = source("wire") + &source("adapter");
    for (_, quoted) in blocks(page).iter().filter(|(language, _)| language == "python") {
        assert_eq!(quoted.lines().find(|line| !sources.contains(line.trim())), None);
    }
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let anchor_of = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    fs::read_to_string(page).unwrap().lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let files = fs::read_dir(in_project("docs")).unwrap().map(|file| file.unwrap().path());
    let mut pages: Vec<PathBuf> =
        files.filter(|file| file.extension().is_some_and(|end| end == "md")).collect();
    let readme = fs::read_to_string(in_project("README.md")).unwrap();
    for name in pages.iter().map(|page| page.file_name().unwrap().display()) {
        assert!(readme.contains(&format!("(docs/{name})")), "README.md does not list {name}");
    }
    pages.extend(
        [
            "README.md",
            "CONTRIBUTING.md",
            "examples/README.md",
            "fuzz/README.md",
            "harness/tests/invariants/tables/README.md",
        ]
        .map(in_project),
    );
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = file.exists() && (anchor.is_empty() || has_heading(&file, anchor));
            assert!(is_there, "{}: {link} leads nowhere", page.display());
        }
    }
}

#[test]
fn bash_completes_commands_and_their_values() {
    let offered = |before: &str, start: &str| {
        let script = format!(
            "source <(schedcheck completions bash); COMP_WORDS=({before} {start}); \
             COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _schedcheck schedcheck {start} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        shell(Path::new("."), &format!("bash -c '{script}'")).1
    };
    assert_eq!(offered("schedcheck", "s"), "shrink serve schema\n");
    assert_eq!(offered("schedcheck fuzz", "--sha"), "--shard\n");
    assert_eq!(offered("schedcheck list", "f"), "faults\n");
}
