//! What `/proc` says of one thread.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::str::FromStr;

use super::visitors;

/// Places in the line of a thread's `stat`, after its name.
const STATE: usize = 0;
const PARENT: usize = 1;
const BLOCKED_SIGNALS: usize = 29;

/// Its file stays open, because opening one costs more than reading it.
pub struct Thread {
    stat: File,
    /// It needs no look until its process, or a child of that, has run.
    pub is_shut_in: bool,
    pub is_visitor: bool,
}

#[derive(PartialEq)]
pub enum Activity {
    Busy,
    Blocked,
    Ended,
    Gone,
}

impl Thread {
    pub fn open(tid: i32) -> io::Result<Option<Self>> {
        match File::open(format!("/proc/{tid}/task/{tid}/stat")) {
            Ok(stat) => Ok(Some(Self { stat, is_shut_in: false, is_visitor: visitors::is_one(tid) })),
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn activity(&self) -> Activity {
        match self.field::<char, 48>(STATE) {
            None => Activity::Gone,
            Some('S' | 'T') => Activity::Blocked,
            Some('Z') => Activity::Ended,
            Some(_) if self.is_visitor => Activity::Blocked,
            Some('t') => {
                visitors::note_hold();
                Activity::Busy
            }
            Some(_) => Activity::Busy,
        }
    }

    pub fn parent(&self) -> Option<i32> {
        self.field::<_, 48>(PARENT)
    }

    pub fn blocked_signals(&self) -> Option<u64> {
        self.field::<_, 1024>(BLOCKED_SIGNALS)
    }

    /// The line starts `pid (name) state parent`, and a name has at most 15 bytes.
    fn field<T: FromStr, const BYTES: usize>(&self, place: usize) -> Option<T> {
        let mut start = [0; BYTES];
        self.stat.read_at(&mut start, 0).ok()?;
        let rest = &start[start[..48].iter().rposition(|&byte| byte == b')')? + 2..];
        str::from_utf8(rest.split(|&byte| byte == b' ').nth(place)?).ok()?.parse().ok()
    }
}

/// Whether it waits for a lock or a condition that no other process can reach.
pub fn waits_within_its_process(tid: i32) -> bool {
    let call = fs::read_to_string(format!("/proc/{tid}/task/{tid}/syscall")).unwrap_or_default();
    let mut words = call.split(' ');
    let is_futex = words.next().is_some_and(|number| number.parse() == Ok(libc::SYS_futex));
    let operation = words.nth(1).and_then(|word| i64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
    is_futex && operation.is_some_and(|operation| operation & i64::from(libc::FUTEX_PRIVATE_FLAG) != 0)
}

/// The numbers in a folder of `/proc`.
pub fn ids_in(folder: String) -> impl Iterator<Item = i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}
