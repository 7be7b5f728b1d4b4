//! Lists the known files that are built in.

use std::path::PathBuf;
use std::{env, fs};

/// `known` is a link to the project's folder of that name, so that the package carries its files.
fn known_files() -> String {
    println!("cargo::rerun-if-changed=known");
    let files = fs::read_dir("known").expect("`known` must be a link to ../known");
    let name = |file: fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".yaml")?.to_string());
    let mut names: Vec<String> = files.flatten().filter_map(name).collect();
    names.sort();
    let entry = |name| {
        format!(
            r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/known/", {name:?}, ".yaml"))),"#
        )
    };
    format!("&[{}]", names.iter().map(entry).collect::<String>())
}

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("known.rs"), known_files()).expect("OUT_DIR is writable");
}
