//! Finds Slurm's programs and plugins, and checks how they were built.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs, io};

use super::dialect::Dialect;
use schedcheck_sandbox::namespaces::{RUN, path};
use schedcheck_sandbox::root::Root;
use schedcheck_sandbox::stacks::SANITIZER_OPTIONS;
use schedcheck_sandbox::visit::on_the_clock;

const PROGRAMS: [&str; 5] = ["slurmctld", "slurmd", "sbatch", "scancel", "scontrol"];

#[derive(Clone)]
pub struct Install {
    place: Place,
    plugins: PathBuf,
    pub version: String,
    pub dialect: &'static Dialect,
    /// It lacks `auth/none` or `cred/none`, as a stock build does, or must talk to a release that does.
    pub uses_munge: bool,
}

/// Where programs are looked for on this machine. Daemons are often not on a user's `PATH`.
pub fn system_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).chain(["/usr/sbin".into()]).collect()
}

pub fn find_in(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// The folder above a program's `bin` or `sbin`.
pub fn prefix_of(program: &Path) -> Option<PathBuf> {
    Some(program.canonicalize().ok()?.parent()?.parent()?.to_owned())
}

/// The programs of one release. Paths are as its own processes see them.
#[derive(Clone)]
struct Place {
    root: Option<Root>,
    folders: Vec<PathBuf>,
}

impl Place {
    fn outside(&self, path: &Path) -> PathBuf {
        self.root.as_ref().map_or(path.into(), |root| root.outside(path))
    }

    /// A link in a root directory cannot be followed from outside.
    fn has(&self, file: &Path) -> bool {
        self.root.as_ref().map_or(file.is_file(), |root| root.outside(file).symlink_metadata().is_ok())
    }

    fn program(&self, name: &str) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(name)).find(|file| self.has(file))
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(self.program(name).unwrap_or_else(|| self.folders[0].join(name)));
        command.env_clear();
        self.root.iter().for_each(|root| root.confine(&mut command));
        command
    }

    fn plugins_beside(&self, program: &Path) -> Option<PathBuf> {
        let prefix =
            if self.root.is_some() { program.parent()?.parent()?.into() } else { prefix_of(program)? };
        let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let folders = ["lib", "lib64", &multiarch]
            .map(|lib| ["slurm", "slurm-wlm"].map(|name| prefix.join(lib).join(name)));
        folders.into_iter().flatten().find(|folder| self.has(&folder.join("sched_backfill.so")))
    }

    /// In every release, slurmd prints its version without reading a configuration.
    fn version(&self) -> Result<String, String> {
        let output =
            self.command("slurmd").envs([SANITIZER_OPTIONS, ("SLURM_CONF", "/dev/null")]).arg("-V").output();
        let output = output.map_err(|error| format!("slurmd does not run: {error}. Install Slurm again"))?;
        let banner = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match banner.split_whitespace().collect::<Vec<_>>()[..] {
            [_, version] => Ok(version.into()),
            _ => Err(format!("`slurmd -V` printed `{}`. Install Slurm again", banner.trim())),
        }
    }
}

impl Install {
    /// For the first process of the sandbox. `dir` is absolute, and `name` tells two installs apart.
    /// An error gives the cause and the cure.
    pub fn find(dir: Option<&Path>, name: &str) -> Result<Install, String> {
        let mount =
            |dir| Root::mount(dir, name).map_err(|error| format!("cannot mount {}: {error}", dir.display()));
        let root = dir.map(mount).transpose()?.flatten();
        let (folders, searched, cure) = match dir {
            None => (
                system_folders(),
                "on PATH or in /usr/sbin".into(),
                "Install Slurm (on Debian: apt-get install slurmctld slurmd slurm-client), or use slurm:DIR",
            ),
            Some(dir) if root.is_some() => (
                ["/usr/local/bin", "/usr/local/sbin", "/usr/bin", "/usr/sbin"].map(PathBuf::from).into(),
                format!("under usr or usr/local of {}", dir.display()),
                "Install Slurm in that root directory",
            ),
            Some(dir) => (
                vec![dir.join("bin"), dir.join("sbin")],
                format!("in bin or sbin of {}", dir.display()),
                "Give the prefix under which Slurm is installed, or a whole root directory",
            ),
        };
        let place = Place { root, folders };
        let mut found = Vec::new();
        for name in PROGRAMS {
            found.push(place.program(name).ok_or_else(|| format!("there is no {name} {searched}. {cure}"))?);
        }
        let plugins = place.plugins_beside(&found[0]).ok_or_else(|| {
            let controller = place.outside(&found[0]);
            format!("there are no Slurm plugins in the lib folder beside {}. {cure}", controller.display())
        })?;
        let version = place.version()?;
        let mut dialect = Dialect::of(&version)?;
        if let Some((model, _)) = super::bluegene::MARKS.iter().find(|(_, own)| place.has(&plugins.join(own)))
        {
            dialect = dialect.on_bluegene(*model)?;
        }
        let uses_munge = !["auth_none.so", "cred_none.so"].iter().all(|file| place.has(&plugins.join(file)));
        Ok(Install { place, plugins, dialect, version, uses_munge })
    }

    pub fn program(&self, name: &str) -> Option<PathBuf> {
        self.place.program(name)
    }

    pub fn has_plugin(&self, file: &str) -> bool {
        self.place.has(&self.plugins.join(file))
    }

    /// The files of its daemons, commands, library and plugins, the controller first.
    pub fn binaries(&self) -> impl Iterator<Item = PathBuf> {
        let programs =
            PROGRAMS.iter().chain(&["slurmstepd", "srun", "salloc"]).filter_map(|name| self.program(name));
        let plugins = fs::read_dir(self.place.outside(&self.plugins)).into_iter().flatten().flatten();
        let plugins =
            plugins.map(|entry| entry.path()).filter(|file| file.extension().is_some_and(|it| it == "so"));
        programs.map(|file| self.place.outside(&file)).chain(plugins)
    }

    /// With all its plugins, as its own processes see it.
    pub fn plugins(&self) -> &Path {
        &self.plugins
    }

    /// A command with none of the caller's environment.
    pub fn command(&self, name: &str) -> Command {
        self.place.command(name)
    }

    /// The words with which a visitor runs one of its programs, if it has that.
    pub fn words_for_visitor(&self, name: &str) -> Option<Vec<String>> {
        let (root, conf) =
            (self.place.root.as_ref().map(Root::view), path("slurm.conf").display().to_string());
        // Only to root does it show the jobs of all users unasked.
        let as_root = (name == "sacct").then(|| ("SCHEDCHECK_UID", "0".into()));
        let variables = Vec::from_iter([("SLURM_CONF", conf)].into_iter().chain(as_root));
        Some(on_the_clock(root, &variables, &self.program(name)?))
    }

    pub fn buffer_plugin(&self) -> Result<&'static str, String> {
        let name = self.dialect.buffer_type;
        self.has_plugin(&format!("{}.so", name.replace('/', "_"))).then_some(name).ok_or_else(|| {
            format!(
                "there is no {name}, so burst buffers cannot be checked. Build Slurm with json-c's headers"
            )
        })
    }

    pub fn check_authentication(&self) -> Result<(), String> {
        if !self.uses_munge || self.has_plugin("auth_munge.so") {
            return Ok(());
        }
        Err(format!(
            "this Slurm has neither auth/munge nor auth/none with cred/none in {}. Build it with munge's headers",
            self.place.outside(&self.plugins).display()
        ))
    }

    /// Each release has its own, because a job's step outlives an upgrade.
    fn plugin_folder(&self) -> PathBuf {
        path(format!("plugins-{}", self.version))
    }

    /// The lines of slurm.conf and slurmdbd.conf that name the linked plugins, and the one that authenticates.
    /// The shim answers for munge, so only a reproducer has a munged at that socket.
    pub fn common_settings(&self) -> String {
        let auth = if self.uses_munge {
            format!("munge\nAuthInfo=socket={RUN}/munge/socket")
        } else {
            "none".into()
        };
        format!("PluginDir={}\nAuthType=auth/{auth}\n", self.plugin_folder().display())
    }

    /// The lines of slurm.conf that follow from how it was built.
    pub fn settings(&self) -> String {
        let signer = match self.uses_munge {
            true => format!("munge\nAccountingStoragePass={RUN}/munge/socket"),
            false => "none".into(),
        };
        format!("{}{}/{signer}\n", self.common_settings(), self.dialect.word("CredType=cred"))
    }

    /// Every program loads all plugins of some kinds, so leaving out those for other hardware saves time.
    pub fn link_plugins(&self) -> io::Result<()> {
        const UNUSED: [&str; 8] = ["pmix", "_pmi.", "cray_", "hdf5", "influx", "rsmi", "nvml", "openapi"];
        let folder = self.plugin_folder();
        if folder.exists() {
            return Ok(());
        }
        fs::create_dir(&folder)?;
        for entry in fs::read_dir(self.place.outside(&self.plugins))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".so") && !UNUSED.iter().any(|part| name.contains(part)) {
                std::os::unix::fs::symlink(self.plugins.join(&name), folder.join(name))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Install {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "with plugins in {}", self.place.outside(&self.plugins).display())
    }
}
