//! Compiles the shim that is embedded, and preloaded into every process on the virtual clock.

use std::env;
use std::path::PathBuf;

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed=shim");
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return;
    }
    let status = cc::Build::new()
        .get_compiler()
        .to_command()
        .args([
            "-O2",
            "-shared",
            "-fPIC",
            "shim/clock.c",
            "shim/coverage.c",
            "shim/debugger.c",
            "shim/munge.c",
            "shim/prompt.c",
            "shim/shortcut.c",
            "shim/stack.c",
            "-o",
        ])
        .arg(out.join("clock.so"))
        // Linked without libc, the shim has no symbol versions and so loads on an older glibc too.
        .args(["-nostdlib", "-fno-stack-protector", "-U_FORTIFY_SOURCE"])
        // An older loader skips packed relocations, which some toolchains make by default.
        .arg("-Wl,-z,nopack-relative-relocs")
        .args(["-Wl,--no-as-needed", "-l:libdl.so.2", "-l:libpthread.so.0", "-lgcc"])
        .status()
        .expect("a C compiler is needed to build the clock shim");
    assert!(status.success(), "the shim did not compile");
}
