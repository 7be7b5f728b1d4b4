//! How much the daemons log.

use clap::{Args, ValueEnum};

/// The least comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Level {
    Info,
    Verbose,
    Debug,
    Debug2,
    Debug3,
    Debug4,
    Debug5,
}

impl Level {
    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Only a line of a debug level names its own, after the daemon's name if that is there.
    fn of_line(line: &str) -> Level {
        let named =
            line.split(": ").take(2).find_map(|word| Level::from_str(word.rsplit(' ').next()?, false).ok());
        named.unwrap_or(Level::Info)
    }

    /// The lines of a log up to this level.
    pub fn sift(self, log: &str) -> String {
        log.split_inclusive('\n').filter(|line| Level::of_line(line) <= self).collect()
    }
}

#[derive(Debug, Clone, Default, Args)]
pub struct Logging {
    /// How much Slurm's daemons log [default: info, and debug2 for a controller with accounts]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    pub log_level: Option<Level>,
    /// Slurm's DebugFlags, such as Backfill,Reservation
    #[arg(long, value_name = "FLAGS", value_delimiter = ',', value_parser = flag)]
    pub debug_flags: Vec<String>,
}

fn flag(text: &str) -> Result<String, &'static str> {
    let word = text.trim();
    let is_word = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_word.then(|| word.into()).ok_or("write words with commas between, such as Backfill,Reservation")
}

impl Logging {
    /// Those that give the adapter the same.
    pub fn arguments(&self) -> Vec<String> {
        let level = self.log_level.map(|level| format!("--log-level={}", level.word()));
        level.into_iter().chain(self.debug_flags.iter().map(|flag| format!("--debug-flags={flag}"))).collect()
    }

    /// The controller's level in a slurm.conf.
    pub fn level_in(slurm_conf: &str) -> Level {
        let set = slurm_conf.lines().find_map(|line| line.strip_prefix("SlurmctldDebug="));
        set.and_then(|word| Level::from_str(word, true).ok()).unwrap_or(Level::Info)
    }

    /// The controller logs no less than it did, as the judge reads its complaints.
    pub fn applied_to(&self, slurm_conf: String) -> String {
        let mut lines = Vec::from_iter(slurm_conf.lines().map(String::from));
        if let Some(level) = self.log_level {
            lines.retain(|line| !line.starts_with("SlurmctldDebug="));
            lines.push(format!("SlurmctldDebug={}", level.max(Self::level_in(&slurm_conf)).word()));
            lines.push(format!("SlurmdDebug={}", level.word()));
        }
        for line in lines.iter_mut().filter(|line| line.starts_with("DebugFlags=")) {
            line.extend(self.debug_flags.iter().map(|flag| format!(",{flag}")));
        }
        lines.join("\n") + "\n"
    }

    pub fn for_slurmdbd(&self) -> String {
        self.log_level.map(|level| format!("DebugLevel={}\n", level.word())).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_is_sifted_by_the_level_that_each_line_names() {
        let log = "slurmctld: error: a\nslurmctld: debug:  b\n[2020-01-01T00:00:00.000] debug2: c\ndebug3: d\nx: y: debug4: e\n";
        let kept =
            |level: Level| String::from_iter(level.sift(log).lines().filter_map(|line| line.chars().last()));
        assert_eq!(
            [Level::Info, Level::Debug, Level::Debug2, Level::Debug5].map(kept),
            ["ae", "abe", "abce", "abcde"]
        );
    }

    #[test]
    fn the_controller_never_logs_less() {
        let logging = Logging { log_level: Some(Level::Debug), debug_flags: vec!["Gres".into()] };
        assert_eq!(
            logging.applied_to("DebugFlags=NO_CONF_HASH\nSlurmctldDebug=debug2\n".into()),
            "DebugFlags=NO_CONF_HASH,Gres\nSlurmctldDebug=debug2\nSlurmdDebug=debug\n"
        );
    }
}
