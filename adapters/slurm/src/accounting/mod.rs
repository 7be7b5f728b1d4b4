//! An audit as commands of `sacctmgr`, `sreport` and `sacct`.

pub(super) mod output;

use schedcheck_models::{Audit, Books, JobRecord, Lookup, Period, Seconds, TargetError};

use super::install::Install;
use super::machine::Machine;
use super::names::Names;
use super::spelling::instant;
use super::{Outcome, failed};

/// The clients of a database that has all that the controller had for it.
pub struct Clients<'a> {
    pub machine: &'a mut Machine,
    pub install: &'a Install,
    pub names: &'a Names,
    pub has_billing: bool,
    pub now: Seconds,
}

impl Clients<'_> {
    pub fn audit(&mut self, audit: &Audit) -> Outcome<Books> {
        // slurmdbd rolls up by itself as it starts, before the controller has sent what it had queued.
        self.machine.read_log("slurmdbd")?;
        let mut script = String::new();
        for period in &audit.periods {
            let is_part = |other: &Period| other != period && other.shared_with(*period) == *period;
            if !audit.periods.iter().any(is_part) {
                script += &format!("rollup {} {}\n", instant(period.start), instant(period.end));
            }
        }
        let (start, end) = self.times(audit.since);
        script += &format!("show event Event=Node Start={start} End={end} format={}\n", output::EVENT_FIELDS);
        let events = self.run("sacctmgr", &["-i", "-n", "-P"], &script)?;
        let log = self.machine.read_log("slurmdbd")?;

        let reports = self.reports(&audit.periods, &output::reports(self.install.dialect), &[])?;
        let mut rollups = output::rollups(&audit.periods, &reports, &log, self.names)
            .map_err(failed("read what sreport shows"))?;
        if self.has_billing {
            let (report, fields) = output::CHARGES;
            let billed = self.reports(&audit.periods, &[(report, fields.into())], &["-T", "billing"])?;
            output::add_billing(&mut rollups, &billed, self.names)
                .map_err(failed("read what sreport bills"))?;
        }
        Ok(Books {
            events: output::events(&events).map_err(failed("read what sacctmgr shows"))?,
            rollups,
            jobs: self.records(audit.since, &[])?,
            found: audit.lookups.iter().map(|lookup| self.look_up(lookup)).collect::<Outcome<_>>()?,
        })
    }

    /// Each of the reports, with its columns, for each period.
    fn reports(
        &mut self,
        periods: &[Period],
        reports: &[(&str, String)],
        options: &[&str],
    ) -> Outcome<String> {
        let mut script = String::new();
        for period in periods {
            for (report, fields) in reports {
                let (start, end) = (instant(period.start), instant(period.end));
                script += &format!("cluster {report} Start={start} End={end} format={fields}\n");
            }
        }
        if script.is_empty() {
            return Ok(script);
        }
        self.run("sreport", &[&["-P", "-t", "seconds"], options].concat(), &script)
    }

    /// Slurm leaves out what began in the second at which a query ends.
    fn times(&self, since: Seconds) -> (String, String) {
        (instant(since), instant(self.now + Seconds(1)))
    }

    fn look_up(&mut self, lookup: &Lookup) -> Outcome<Vec<JobRecord>> {
        match self.records(lookup.since, &[&format!("--nodelist={}", lookup.node)]) {
            // That is Slurm's answer for a node that was in no node list of that time.
            Err(TargetError::Adapter(cause)) if cause.contains("Unspecified error") => Ok(Vec::new()),
            found => found,
        }
    }

    fn records(&mut self, since: Seconds, filter: &[&str]) -> Outcome<Vec<JobRecord>> {
        let (start, end) = self.times(since);
        let options = ["-a", "-n", "-P", "-X", "-D", "-S", &start, "-E", &end, "-o", output::JOB_FIELDS];
        let billing: &[&str] = if self.has_billing { &["-o", "AllocTRES", "--noconvert"] } else { &[] };
        let printed = self.run("sacct", &[&options, billing, filter].concat(), "")?;
        output::records(&printed, self.names).map_err(failed("read what sacct shows"))
    }

    fn run(&mut self, program: &str, words: &[&str], script: &str) -> Outcome<String> {
        let printed = self.machine.run(self.install.command(program).args(words), None, script)?;
        if printed.succeeded {
            Ok(printed.stdout)
        } else {
            Err(TargetError::Adapter(format!("{program} failed: {}", printed.stderr.trim())))
        }
    }
}
