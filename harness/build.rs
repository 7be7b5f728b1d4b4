//! Compiles the clock shim that the Slurm adapter embeds and preloads into every Slurm process, and
//! lists the known files that are built in.

use std::path::PathBuf;
use std::{env, fs};

const SOURCE: &str = "src/slurm/shim/clock.c";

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
    println!("cargo::rerun-if-changed={SOURCE}");
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return;
    }
    let status = cc::Build::new()
        .get_compiler()
        .to_command()
        .args(["-O2", "-shared", "-fPIC", SOURCE, "-o"])
        .arg(out.join("clock.so"))
        // Linked without libc, the shim has no symbol versions and so loads on an older glibc too.
        .args(["-nostdlib", "-fno-stack-protector", "-U_FORTIFY_SOURCE"])
        .args(["-Wl,--no-as-needed", "-l:libdl.so.2", "-l:libpthread.so.0", "-lgcc"])
        .status()
        .expect("a C compiler is needed to build the clock shim");
    assert!(status.success(), "{SOURCE} did not compile");
}
