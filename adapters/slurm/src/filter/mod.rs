//! A site's job_submit.lua. Slurm calls it through a recorder, which tells what it made of each request.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use schedcheck_models::{Aspect, Filtered, Name, TargetError};
use schedcheck_sandbox::namespaces::{RUN, path};

use crate::Outcome;
use crate::files::{make_folder, write};

const FOLDER: &str = "filter";
const MOST_BYTES: u64 = 4 << 20;
const MOST_FILES: usize = 256;

/// What a change of each field disturbs. Any other field may disturb all that a job has.
const FIELDS: [(&str, &[Aspect]); 4] = [
    ("comment admin_comment mail_type mail_user extra wckey", &[]),
    (
        "partition features gres tres_per_node licenses pn_min_memory min_mem_per_cpu min_mem_per_node",
        &[Aspect::Size],
    ),
    ("qos account", &[Aspect::Size, Aspect::Limits]),
    ("time_limit time_min requeue begin_time nice priority", &[Aspect::Life]),
];
const ANY: &[Aspect] = &[Aspect::Size, Aspect::Life, Aspect::Sharing, Aspect::Limits];

/// The script first, and then the other Lua files of its folder, which it may load.
pub struct Script(Vec<(String, Vec<u8>)>);

fn read(file: &Path) -> io::Result<(String, Vec<u8>)> {
    let mut bytes = Vec::new();
    fs::File::open(file)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MOST_BYTES >> 20)));
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    Ok((file.file_name().unwrap_or_default().to_string_lossy().into(), text.into()))
}

impl Script {
    pub fn read(file: &Path) -> io::Result<Script> {
        let script = read(file)?;
        let folder =
            fs::read_dir(std::path::absolute(file)?.with_file_name("")).into_iter().flatten().flatten();
        let is_lua =
            |own: &std::path::PathBuf| own.extension().is_some_and(|it| it == "lua") && own.is_file();
        let others = folder.map(|entry| entry.path()).filter(is_lua).filter_map(|own| read(&own).ok());
        Ok(Script([script].into_iter().chain(others.take(MOST_FILES)).collect()))
    }

    pub fn install(&self) -> Outcome {
        crate::reproducer::journal::only_for_reading();
        make_folder(&format!("{FOLDER}/site"))?;
        self.0.iter().try_for_each(|(name, text)| write(&format!("{FOLDER}/site/{name}"), text))?;
        let name: String = self.0[0].0.bytes().map(|byte| format!("\\{byte:03}")).collect();
        let head = format!("local FOLDER, SCRIPT = \"{RUN}/{FOLDER}\", \"{name}\" ");
        write("job_submit.lua", head + include_str!("recorder.lua"))
    }
}

/// What the recorder has noted since it was last asked.
pub struct Record(String);

impl Record {
    pub fn take() -> Record {
        let file = path(FOLDER).join("record");
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
        _ = fs::remove_file(file);
        Record(text.replace(&format!("{RUN}/{FOLDER}/site/"), ""))
    }

    fn all(&self, kind: &'static str) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(kind)?.strip_prefix(' '))
    }

    /// The script's own failure, which says nothing about Slurm.
    pub fn failure(&self) -> Option<TargetError> {
        let is_open = self.all("call").count() > self.all("return").count();
        let what = match self.all("error").next() {
            Some(error) => format!("fails: {error}"),
            None if is_open => "does not return, and so stops the controller".into(),
            None => return None,
        };
        let reached = self.all("reach").last().map(|deed| {
            format!(". Before that, {deed}; the sandbox has no network, and none of this machine's data")
        });
        Some(TargetError::Unavailable(format!("{}{what}{}", Filtered::FAILURE, reached.unwrap_or_default())))
    }

    /// Nothing, if the script let the request pass as it was.
    pub fn filtered(&self, job: Option<Name>) -> Option<Filtered> {
        let aspects = |field: &str| {
            let row = FIELDS.iter().find(|(fields, _)| fields.split(' ').any(|own| own == field));
            row.map_or(ANY, |(_, aspects)| aspects)
        };
        let filtered = Filtered {
            job,
            refused: self.all("return").any(|code| code.parse::<f64>().is_ok_and(|code| code != 0.0)),
            disturbs: self.all("set").flat_map(aspects).copied().collect(),
            reached: self.all("reach").map(String::from).collect(),
        };
        (filtered != Filtered { job, ..Filtered::default() }).then_some(filtered)
    }
}
