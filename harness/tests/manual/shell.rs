//! Reads the pages of the manual, and runs commands as their reader does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BINARY: &str = env!("CARGO_BIN_EXE_schedcheck");

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The exit code and all the output of a shell that has `schedcheck` on its path.
pub fn shell(folder: &Path, script: &str) -> (i32, String) {
    let own = Path::new(BINARY).parent().unwrap().display();
    let output = Command::new("sh")
        .args(["-ec", &format!("exec 2>&1\n{script}")])
        .env("PATH", format!("{own}:{}", std::env::var("PATH").unwrap()))
        .current_dir(folder)
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

/// The language and the text of each fenced block of a page.
pub fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(in_project(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    fenced.map(|(language, block)| (language.into(), block.into())).collect()
}
