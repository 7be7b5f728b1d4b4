//! The adapter's side of the file that it shares with `shim/clock.c`: the time, and who waits for what.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::num::NonZeroUsize;
use std::path::Path;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU64};

use nix::sys::mman::{MapFlags, ProtFlags, mmap, munmap};

pub const SHIM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/clock.so"));
pub const SECOND_US: i64 = 1_000_000;
/// For a daemon whose main loop is paced by the time-out of `poll`.
pub const POLLS: (&str, &str) = ("SCHEDCHECK_POLLS", "1");

const SLOTS: usize = 16384;
const BELLS: usize = 4096;
const POLL_SIGNAL: i32 = 63;
const FREE: i32 = 0;
const PARKED: i32 = 2;
const RELEASED: i32 = 3;

#[repr(C)]
struct Slot {
    state: AtomicI32,
    pid: AtomicI32,
    tid: AtomicI32,
    since_us: AtomicI64,
    length_us: AtomicI64,
    condition: AtomicU64,
}

#[repr(C)]
struct Shared {
    now_us: AtomicI64,
    boot_us: AtomicI64,
    hurry_us: AtomicI64,
    hurried_tid: AtomicI32,
    brisk_pid: AtomicI32,
    brisk_sleeps: AtomicI32,
    slots_used: AtomicI32,
    prolongings: AtomicI32,
    bells: [AtomicI32; BELLS],
    slots: [Slot; SLOTS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaitKind {
    Sleep,
    /// A wait on a condition variable, with a time-out.
    Deadline,
    /// A wait for files, with a time-out, in a process that has [`POLLS`] in its environment.
    Poll,
}

/// A thread that is blocked in the shim. Waits sort by process and thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wait {
    pub pid: i32,
    pub tid: i32,
    pub kind: WaitKind,
    pub since_us: i64,
    pub length_us: i64,
    slot: usize,
}

impl Wait {
    pub fn until_us(&self) -> i64 {
        self.since_us + self.length_us
    }
}

pub struct Clock {
    mapping: NonNull<Shared>,
    released: Cell<Option<i32>>,
}

impl Clock {
    pub fn create(path: &Path, now_us: i64) -> io::Result<Self> {
        File::create_new(path)?.set_len(size_of::<Shared>() as u64)?;
        let clock = Self::open(path)?;
        clock.shared().boot_us.store(now_us - 1000 * SECOND_US, SeqCst);
        clock.set_us(now_us);
        Ok(clock)
    }

    /// One that has been created.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        const SIZE: NonZeroUsize = NonZeroUsize::new(size_of::<Shared>()).unwrap();
        let file = File::options().read(true).write(true).open(path)?;
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        // SAFETY: a new mapping, at an address that the kernel picks, overlaps nothing.
        let mapping = unsafe { mmap(None, SIZE, access, MapFlags::MAP_SHARED, &file, 0) }?;
        Ok(Self { mapping: mapping.cast(), released: Cell::new(None) })
    }

    fn shared(&self) -> &Shared {
        // SAFETY: the mapping lives as long as `self`, and holds only atomics, for which any bits are valid.
        unsafe { self.mapping.as_ref() }
    }

    pub fn now_us(&self) -> i64 {
        self.shared().now_us.load(SeqCst)
    }

    pub fn set_us(&self, now_us: i64) {
        self.shared().now_us.store(now_us, SeqCst);
    }

    pub fn waits(&self) -> impl Iterator<Item = Wait> {
        let used = self.shared().slots_used.load(SeqCst) as usize;
        (0..used).filter_map(|slot| self.wait_in(slot))
    }

    fn wait_in(&self, index: usize) -> Option<Wait> {
        let slot = self.shared().slots.get(index)?;
        (slot.state.load(SeqCst) == PARKED).then(|| Wait {
            pid: slot.pid.load(SeqCst),
            tid: slot.tid.load(SeqCst),
            kind: match slot.condition.load(SeqCst) {
                0 => WaitKind::Sleep,
                1 => WaitKind::Poll,
                _ => WaitKind::Deadline,
            },
            since_us: slot.since_us.load(SeqCst),
            length_us: slot.length_us.load(SeqCst),
            slot: index,
        })
    }

    /// Ends the wait as if its time had come. Returns false if it is over already.
    pub fn release(&self, wait: &Wait) -> bool {
        let state = &self.shared().slots[wait.slot].state;
        if self.wait_in(wait.slot) != Some(*wait)
            || state.compare_exchange(PARKED, RELEASED, SeqCst, SeqCst).is_err()
        {
            return false;
        }
        self.released.set(Some(wait.tid));
        match wait.kind {
            WaitKind::Sleep => wake(state),
            // SAFETY: the call only sends a signal.
            WaitKind::Poll => _ = unsafe { libc::syscall(libc::SYS_tgkill, wait.pid, wait.tid, POLL_SIGNAL) },
            WaitKind::Deadline => {
                let bell = &self.shared().bells[wait.pid as usize % BELLS];
                bell.fetch_add(1, SeqCst);
                wake(bell);
            }
        }
        true
    }

    /// Lets one thread skip its next sleeps, up to this total, which saves a census for each.
    pub fn hurry(&self, tid: i32, total_us: i64) {
        self.shared().hurried_tid.store(tid, SeqCst);
        self.shared().hurry_us.store(total_us, SeqCst);
    }

    /// Lets the threads of one process skip so many sleeps of a microsecond.
    pub fn make_brisk(&self, pid: i32, sleeps: i32) {
        self.shared().brisk_pid.store(pid, SeqCst);
        self.shared().brisk_sleeps.store(sleeps, SeqCst);
    }

    /// Each poll that is waiting in real time begins again when its time is over.
    pub(crate) fn prolong_polls(&self) {
        self.shared().prolongings.fetch_add(1, SeqCst);
    }

    /// The thread that was released last, if it has not been asked for before.
    pub fn take_released(&self) -> Option<i32> {
        self.released.take()
    }

    /// Frees the slot of a thread that was killed while it waited.
    pub fn discard(&self, wait: &Wait) {
        self.shared().slots[wait.slot].state.store(FREE, SeqCst);
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        // SAFETY: no reference into the mapping outlives `self`.
        let _ = unsafe { munmap(self.mapping.cast(), size_of::<Shared>()) };
    }
}

fn wake(futex: &AtomicI32) {
    // SAFETY: FUTEX_WAKE only uses the address as a key.
    unsafe { libc::syscall(libc::SYS_futex, ptr::from_ref(futex), libc::FUTEX_WAKE, i32::MAX) };
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};
    use std::{fs, thread};

    use tempfile::TempDir;

    use super::*;

    fn shimmed(program: impl AsRef<std::ffi::OsStr>, folder: &TempDir) -> (Clock, Command) {
        let (shim, file) = (folder.path().join("clock.so"), folder.path().join("clock"));
        fs::write(&shim, SHIM).unwrap();
        let mut command = Command::new(program);
        command.env("LD_PRELOAD", shim).env("SCHEDCHECK_CLOCK", &file);
        (Clock::create(&file, 1234 * SECOND_US).unwrap(), command)
    }

    #[test]
    fn a_sleep_of_a_day_ends_when_it_is_released() {
        let folder = TempDir::new().unwrap();
        let (clock, mut sleep) = shimmed("sleep", &folder);
        let mut child = sleep.arg("86400").spawn().unwrap();
        let wait = loop {
            assert_eq!(child.try_wait().unwrap(), None);
            match clock.waits().next() {
                Some(wait) => break wait,
                None => thread::yield_now(),
            }
        };
        assert_eq!((wait.pid as u32, wait.kind), (child.id(), WaitKind::Sleep));
        assert_eq!(wait.until_us(), (1234 + 86400) * SECOND_US);
        assert!(clock.release(&wait));
        assert!(child.wait().unwrap().success());
    }

    /// A newer compiler or header can bring in a name, a version or a relocation that an older root lacks.
    #[test]
    fn the_shim_asks_only_for_what_every_glibc_has() {
        const IMPORTS: &str = "read strstr __errno_location __pthread_register_cancel __pthread_unregister_cancel
            __pthread_unwind_next __register_atfork __sigsetjmp abort calloc close dlsym dlvsym free getenv getpid
            malloc memcpy memset mmap open pthread_create pthread_detach pthread_mutex_lock pthread_mutex_unlock
            pthread_setcanceltype pthread_sigmask sigfillset strlen syscall __getauxval _exit backtrace
            backtrace_symbols_fd bind dl_iterate_phdr ftruncate inet_pton program_invocation_short_name raise sigaction
            snprintf strrchr write fflush fputs stdin stdout strndup strcmp ppoll sigaddset sigdelset sigemptyset";
        let folder = TempDir::new().unwrap();
        shimmed("true", &folder);
        let read = |program: &str, options: &[&str]| {
            let output = Command::new(program).args(options).arg(folder.path().join("clock.so")).output();
            String::from_utf8(output.unwrap().stdout).unwrap()
        };
        let imports = read("nm", &["--dynamic", "--undefined-only"]);
        assert!(imports.contains("dlsym"), "{imports}");
        for import in imports.lines().filter_map(|line| line.trim().strip_prefix("U ")) {
            assert!(IMPORTS.split_whitespace().any(|old| old == import), "it imports {import}");
        }
        let dynamic = read("readelf", &["--dynamic"]);
        assert!(
            dynamic.contains("NEEDED") && !dynamic.contains("VERNEED") && !dynamic.contains("RELR"),
            "{dynamic}"
        );
    }

    fn compiled(name: &str, folder: &TempDir) -> std::path::PathBuf {
        let (source, program) =
            (format!("{}/shim/{name}.c", env!("CARGO_MANIFEST_DIR")), folder.path().join(name));
        assert!(
            Command::new("cc").args(["-pthread", &source, "-o"]).arg(&program).status().unwrap().success()
        );
        program
    }

    #[test]
    fn a_poll_ends_with_its_input_or_when_it_is_released() {
        let folder = TempDir::new().unwrap();
        let (clock, mut command) = shimmed(compiled("polls", &folder), &folder);
        let mut child = command.envs([POLLS]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let wait_of = |seconds| loop {
            match clock.waits().find(|wait| wait.length_us == seconds * SECOND_US) {
                Some(wait) => break wait,
                None => thread::yield_now(),
            }
        };
        assert_eq!(wait_of(1000).kind, WaitKind::Poll);
        assert!(clock.release(&wait_of(1000)));
        wait_of(2000);
        drop(child.stdin.take());
        assert!(clock.release(&wait_of(3000)));
        assert_eq!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stdout), "0 1 0\n");
    }

    #[test]
    fn a_client_without_readline_marks_the_end_of_each_answer() {
        let folder = TempDir::new().unwrap();
        let (_clock, mut client) = shimmed(compiled("echo", &folder), &folder);
        fs::write(folder.path().join("input"), "a\n~b\n\nc\n\n").unwrap();
        client.stdin(File::open(folder.path().join("input")).unwrap()).env("SCHEDCHECK_PROMPT", "end\n");
        assert_eq!(
            String::from_utf8_lossy(&client.output().unwrap().stdout),
            "1234 a\n0  b\nend\n1234 c\nend\n"
        );
    }

    #[test]
    fn only_the_idle_script_with_its_entry_is_left_out() {
        let is_left_out = |script, mark| {
            let folder = TempDir::new().unwrap();
            let (_clock, mut shell) = shimmed("sh", &folder);
            shell.envs([
                ("SCHEDCHECK_IDLE_SCRIPT", script),
                ("SCHEDCHECK_IDLE_WITH", "MARK=a"),
                ("MARK", mark),
            ]);
            shell.args(["-c", "exec /bin/false"]).status().unwrap().success()
        };
        let cases = [("/bin/false", "a"), ("/bin/false", "ab"), ("/bin/other", "a")];
        assert_eq!(cases.map(|(script, mark)| is_left_out(script, mark)), [true, false, false]);
    }

    #[test]
    fn a_cancelled_thread_frees_its_slot() {
        let folder = TempDir::new().unwrap();
        let (clock, mut command) = shimmed(compiled("cancellation", &folder), &folder);
        assert_eq!(String::from_utf8_lossy(&command.output().unwrap().stdout), "600 cancelled at 1234\n");
        assert_eq!(clock.shared().slots_used.load(SeqCst), 1, "each thread should reuse the first slot");
        assert_eq!(clock.waits().next(), None);
    }
}
