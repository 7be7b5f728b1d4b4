//! A private MariaDB and slurmdbd, for clusters that have accounts.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use schedcheck_models::TargetError;

use super::files::{make_folder, write};
use super::install::{Install, find_in, prefix_of, system_folders};
use super::machine::Machine;
use super::programs::Daemon;
use super::{Outcome, config, failed};
use schedcheck_sandbox::namespaces::{RUN, path};

/// Small, and with no care for a power cut: the data lives in memory and dies with the cluster.
const SERVER_OPTIONS: &[&str] = &[
    "--bind-address=127.0.0.1",
    "--port=3306",
    "--skip-grant-tables",
    "--skip-name-resolve",
    "--innodb-buffer-pool-size=16M",
    "--innodb-log-file-size=4M",
    "--innodb-log-buffer-size=2M",
    "--innodb-data-file-path=ibdata1:4M:autoextend",
    "--innodb-temp-data-file-path=ibtmp1:4M:autoextend",
    "--innodb-autoextend-increment=1",
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-flush-method=nosync",
    "--innodb-doublewrite=0",
    "--innodb-use-native-aio=0",
    "--innodb-file-per-table=0",
    "--innodb-stats-persistent=0",
    "--innodb-lock-wait-timeout=900",
    "--innodb-purge-threads=1",
    "--innodb-buffer-pool-load-at-startup=0",
    "--sync-frm=0",
    "--key-buffer-size=64K",
    "--aria-pagecache-buffer-size=1M",
];

pub struct Database {
    server: PathBuf,
    /// slurmdbd uses stored procedures, and silently loses rows without their table. It needs no other
    /// system table, and making this one alone is far quicker than `mariadb-install-db`.
    procedure_table: String,
}

impl Database {
    pub fn find(install: &Install) -> Result<Database, String> {
        if let Some(flaw) = install.dialect.database_flaw {
            return Err(format!(
                "the slurmdbd of {} does not work with today's MariaDB: {flaw}. So accounting, accounts, QOS and \
                 multifactor priority cannot be checked",
                install.dialect.name()
            ));
        }
        let missing = |what: &str| {
            format!(
                "there is no {what}, so accounting, accounts, QOS and multifactor priority cannot be checked. On Debian: \
                 apt-get install slurmdbd slurm-wlm-mysql-plugin mariadb-server"
            )
        };
        for program in ["slurmdbd", "sacctmgr", "sacct", "sreport"] {
            install.program(program).ok_or_else(|| missing(program))?;
        }
        if !install.has_plugin("accounting_storage_mysql.so") {
            return Err(missing("MySQL plugin for Slurm"));
        }
        // Before 10.4, MariaDB calls its server mysqld, and Red Hat keeps it in libexec.
        let folders = [system_folders(), vec!["/usr/libexec".into()]].concat();
        let server = ["mariadbd", "mysqld"].iter().find_map(|name| find_in(&folders, name));
        let server = server.ok_or_else(|| missing("mariadbd or mysqld"))?;
        let share = prefix_of(&server).unwrap_or_default().join("share");
        let files = ["mysql/mysql", "mariadb/mysql", "mariadb/mariadb", "mysql/mariadb"];
        let tables = files
            .iter()
            .find_map(|file| fs::read_to_string(share.join(format!("{file}_system_tables.sql"))).ok());
        let statement = |tables: String| {
            tables.lines().find(|line| line.starts_with("CREATE TABLE IF NOT EXISTS proc ")).map(String::from)
        };
        let procedure_table =
            tables.and_then(statement).ok_or_else(|| missing("list of MariaDB's system tables"))?;
        Ok(Database { server, procedure_table })
    }

    pub fn start(&self, machine: &mut Machine, install: &Install) -> Outcome {
        make_folder("database/mysql")?;
        make_folder("database/accounting")?;
        write("database.sql", format!("USE mysql;\n{}\n", self.procedure_table))?;
        let mut server = Command::new(&self.server);
        server.env_clear().arg("--no-defaults").args(SERVER_OPTIONS).arg(format!("--tmpdir={RUN}"));
        for (option, file) in
            [("datadir", "database"), ("socket", "database.sock"), ("init-file", "database.sql")]
        {
            server.arg(format!("--{option}={RUN}/{file}"));
        }
        machine.launch(Daemon::Database, &mut server)?;
        await_ready(machine)?;
        start_slurmdbd(machine, install)
    }
}

pub fn start_slurmdbd(machine: &mut Machine, install: &Install) -> Outcome {
    let text = install.common_settings() + &config::slurmdbd_conf() + &machine.logging.for_slurmdbd();
    write("slurmdbd.conf", machine.with_log_file(text, "LogFile", "slurmdbd.log"))?;
    fs::set_permissions(path("slurmdbd.conf"), Permissions::from_mode(0o600))
        .map_err(failed("hide a file"))?;
    machine.launch(Daemon::Accounting, install.command("slurmdbd").arg("-D"))?;
    machine.settle()
}

/// MariaDB sleeps on the real clock as it starts, so being at rest does not mean being ready.
fn await_ready(machine: &mut Machine) -> Outcome {
    let started = Instant::now();
    while started.elapsed() < Duration::from_secs(60) {
        machine.settle()?;
        if machine.read_log("mariadbd")?.contains("ready for connections") {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(2));
    }
    Err(TargetError::Adapter("MariaDB did not start within a minute".into()))
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.server.display().fmt(f)
    }
}
