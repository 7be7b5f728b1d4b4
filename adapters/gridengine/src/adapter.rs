//! The adapter program.

use std::fs;
use std::io::{self, BufWriter};
use std::path::Path;
use std::process::{Command, ExitCode};

use schedcheck_models::protocol::serve;
use schedcheck_models::{
    Action, Capabilities, Cluster, Logged, Observation, Promises, Reply, Seconds, Sheet, Target, TargetError,
};
use schedcheck_sandbox::log::{self, Trace};
use schedcheck_sandbox::namespaces::{self, Side, path};

use crate::cell::failed;
use crate::live::Live;
use crate::reproducer::Journal;
use crate::{Outcome, PROGRAMS, declared};

/// Speaks the protocol on standard input and output. The caller must not have started a thread.
pub fn adapter_main() -> ExitCode {
    schedcheck_sandbox::cores::claim_one();
    let (trace, journal) = (Trace::from_environment("SCHEDCHECK_GRIDENGINE_TRACE"), Journal::open());
    let version = match version().and_then(|version| Ok((version, namespaces::enter()?))) {
        Ok((version, Side::Inside)) => Ok(version),
        Ok((_, Side::Outside { succeeded })) => return ExitCode::from(if succeeded { 0 } else { 3 }),
        Err(cause) => Err(cause),
    };
    let mut target = GridEngine { version, trace, journal, live: None };
    let served = serve(&mut target, io::stdin().lock(), BufWriter::new(io::stdout().lock()));
    // The kernel ends the cell together with this process, faster than we could.
    std::mem::forget(target);
    served.inspect_err(|error| eprintln!("the Grid Engine adapter stopped: {error}")).map_or(3, |()| 0).into()
}

/// The first line of a daemon's help, which it prints before it looks for a cell.
fn version() -> Result<String, String> {
    let needed = ["sge_qmaster", "sge_execd", "qsub"].map(|name| Path::new(PROGRAMS).join(name));
    if let Some(missing) = needed.iter().find(|program| !program.exists()) {
        return Err(format!(
            "there is no {}. Install Debian's gridengine-master, gridengine-exec and gridengine-client; \
             `scripts/install-packages` does that and starts no service",
            missing.display()
        ));
    }
    let help = Command::new(Path::new(PROGRAMS).join("gethostname")).env_clear().arg("-help").output();
    let help = help.map_err(|error| format!("cannot run the programs in {PROGRAMS}: {error}"))?;
    let text = String::from_utf8_lossy(&[help.stdout, help.stderr].concat()).into_owned();
    let version = text.split_whitespace().find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    version.map(String::from).ok_or(format!("the programs in {PROGRAMS} name no version: {text}"))
}

/// Empties the file `messages` in each daemon's spool. What they print beside that is in one log for all.
fn take_logs() -> io::Result<Logged> {
    let hosts = fs::read_dir(path("execd")).into_iter().flatten().flatten();
    let spools = hosts.map(|host| (format!("execd-{}", host.file_name().display()), host.path()));
    let mut logged = log::take_gathered();
    for (daemon, spool) in spools.chain([("qmaster".into(), path("qmaster"))]) {
        let file = spool.join("messages");
        if file.exists() {
            logged.insert(daemon, String::from_utf8_lossy(&fs::read(&file)?).into());
            fs::write(file, "")?;
        }
    }
    Ok(logged)
}

struct GridEngine {
    /// `Ok` only inside the namespaces.
    version: Result<String, String>,
    trace: Trace,
    journal: Journal,
    live: Option<Live>,
}

impl GridEngine {
    fn live(&mut self) -> Outcome<&mut Live> {
        self.live.as_mut().ok_or(TargetError::Adapter("no cluster is running".into()))
    }
}

impl Target for GridEngine {
    fn describe(&mut self) -> Outcome<Capabilities> {
        self.version.clone().map(declared::capabilities).map_err(TargetError::Unavailable)
    }

    fn start(&mut self, cluster: &Cluster) -> Outcome<(Promises, Observation)> {
        self.describe()?;
        self.live = None;
        let live = self.live.insert(Live::start(cluster, self.trace.clone(), self.journal.clone())?);
        Ok((declared::promises(cluster), live.observe()?))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Outcome<(Vec<Reply>, Observation)> {
        let live = self.live()?;
        let stepped = live.step(at, actions).and_then(|replies| Ok((replies, live.observe()?)));
        stepped.inspect_err(|_| self.live = None)
    }

    fn inspect(&mut self) -> Outcome<Vec<Sheet>> {
        Ok(self.live()?.sheets())
    }

    fn logs(&mut self) -> Outcome<Logged> {
        take_logs().map_err(failed("read a log"))
    }
}
