//! Lists the suite's files, so that a new one is built in without being named anywhere.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut entries = String::new();
    for area in sorted_entries(Path::new("."))?.iter().filter(|path| path.is_dir()) {
        for file in
            sorted_entries(area)?.iter().filter(|path| path.extension().is_some_and(|end| end == "yaml"))
        {
            let source = format!("{}/{}", name(area), name(file));
            let text =
                format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {source:?}, \".yaml\"))");
            entries += &format!("({source:?}, {text}),\n");
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("suite.rs"), format!("&[{entries}]"))?;
    Ok(())
}
