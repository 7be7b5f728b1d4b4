//! The commands that the shell has, and the pipe through which they reach schedcheck.
//!
//! They are scripts in the sandbox's own memory. So they vanish with it, and work where schedcheck's files are hidden.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::stat::Mode;
use schedcheck_models::{Entrance, shell_word};

use super::orders::{Answer, VERBS};

/// As the shell sees it.
const FOLDER: &str = "/dev/shm/visit";
/// So often the cluster's daemons get their turn, to answer the scheduler's own commands.
const LOOK_MS: u8 = 20;

/// A start-up file could put the site's own commands before the cluster's.
pub const SHELL: [&str; 2] = ["bash", "--norc"];

const ORDER: &str = r#"own=FOLDER/answers/$$
mkfifo "$own" && exec 3<>"$own" || exit 3
printf '%s\n' "$(printf '%s' "$$ ${0##*/} $*" | tr '\n' ' ' | cut -c -1000)" >FOLDER/orders
read -r code <&3
if [ "$code" -lt 2 ]; then cat "$own.text"; else cat "$own.text" >&2; fi
rm -f "$own" "$own.text"
exit "$code""#;

const ATTACH: &str = r#"if [ ! -f "FOLDER/daemons/${1-}" ]; then
    echo "usage: attach DAEMON [OPTION OF GDB...], with one of:" $(ls FOLDER/daemons) >&2
    exit 2
fi
read -r id <"FOLDER/daemons/$1"
shift
exec gdb -q -ix FOLDER/gdb -iex "set sysroot /proc/$id/root" "/proc/$id/exe" -p "$id" "$@""#;

/// These signals are a daemon's everyday work.
const FOR_GDB: &str = "set print thread-events off
handle SIGHUP SIGTERM SIGPIPE SIGUSR1 SIGUSR2 SIG63 nostop noprint pass
";

/// What the shell needs beside the caller's own variables.
pub fn environment() -> [(&'static str, String); 3] {
    let path = std::env::var("PATH").unwrap_or("/usr/bin:/bin".into());
    [
        ("PATH", format!("{FOLDER}/bin:{path}")),
        ("PS1", "(schedcheck) $ ".into()),
        // Without its start-up file, the shell would cut the person's own history short.
        ("HISTFILE", format!("{FOLDER}/history")),
    ]
}

pub(super) struct Order {
    /// The process that waits for the answer.
    asker: u32,
    pub words: Vec<String>,
}

pub(super) struct Desk {
    /// As it is reached from outside.
    folder: PathBuf,
    orders: File,
    entrance: Entrance,
}

fn without_waiting() -> OpenOptions {
    File::options().write(true).custom_flags(libc::O_NONBLOCK).clone()
}

impl Desk {
    pub fn open(entrance: &Entrance) -> io::Result<Desk> {
        let folder = PathBuf::from(format!("/proc/{}/root{FOLDER}", entrance.process));
        fs::create_dir(&folder)?;
        ["bin", "answers", "daemons"].iter().try_for_each(|own| fs::create_dir(folder.join(own)))?;
        nix::unistd::mkfifo(&folder.join("orders"), Mode::S_IRUSR | Mode::S_IWUSR)?;
        let orders = without_waiting().read(true).open(folder.join("orders"))?;
        fs::write(folder.join("gdb"), FOR_GDB)?;
        let desk = Desk { folder, orders, entrance: Entrance::default() };
        for (verb, script) in VERBS.iter().map(|verb| (*verb, ORDER)).chain([("attach", ATTACH)]) {
            desk.put("bin", verb, &format!("#!/bin/sh\n{}\n", script.replace("FOLDER", FOLDER)))?;
        }
        Ok(desk)
    }

    pub fn entrance(&self) -> &Entrance {
        &self.entrance
    }

    /// A shell may be reading the file that it replaces.
    fn put(&self, folder: &str, name: &str, text: &str) -> io::Result<()> {
        let (draft, name) = (self.folder.join("draft"), Path::new(name).file_name().unwrap_or_default());
        File::options().write(true).create_new(true).mode(0o755).open(&draft)?.write_all(text.as_bytes())?;
        fs::rename(draft, self.folder.join(folder).join(name))
    }

    /// A restart gives a daemon another id, and an upgrade brings other commands.
    pub fn follow(&mut self, new: Entrance) -> io::Result<()> {
        let old = &self.entrance;
        for (name, words) in
            new.commands.iter().filter(|(name, words)| old.commands.get(*name) != Some(words))
        {
            let line = Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ");
            self.put("bin", name, &format!("#!/bin/sh\nexec {line} \"$@\"\n"))?;
        }
        for (name, id) in new.daemons.iter().filter(|(name, id)| old.daemons.get(*name) != Some(id)) {
            self.put("daemons", name, &format!("{id}\n"))?;
        }
        for name in old.daemons.keys().filter(|name| !new.daemons.contains_key(*name)) {
            fs::remove_file(
                self.folder.join("daemons").join(Path::new(name).file_name().unwrap_or_default()),
            )?;
        }
        self.entrance = new;
        Ok(())
    }

    /// Waits a moment for any. Each is written in one piece.
    pub fn take_orders(&mut self) -> io::Result<Vec<Order>> {
        _ = poll(&mut [PollFd::new(self.orders.as_fd(), PollFlags::POLLIN)], LOOK_MS);
        let mut bytes = Vec::new();
        if let Err(error) = self.orders.read_to_end(&mut bytes)
            && error.kind() != ErrorKind::WouldBlock
        {
            return Err(error);
        }
        let order = |line: &str| {
            let mut words = line.split_whitespace();
            Some(Order { asker: words.next()?.parse().ok()?, words: words.map(String::from).collect() })
        };
        Ok(String::from_utf8_lossy(&bytes).lines().filter_map(order).collect())
    }

    /// The asker may have been interrupted meanwhile.
    pub fn answer(&self, order: &Order, Answer { code, text }: &Answer) {
        let pipe = self.folder.join(format!("answers/{}", order.asker));
        _ = fs::write(pipe.with_extension("text"), text)
            .and_then(|()| without_waiting().open(pipe)?.write_all(format!("{code}\n").as_bytes()));
    }
}
