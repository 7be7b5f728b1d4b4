//! `scontrol show burst`.

use schedcheck_models::{BufferId, BufferView, BurstBufferView, Bytes, Name, PoolSpace, PoolView, UserSpace};

use super::DataWarp;
use crate::names::Names;
use crate::read::Record;

/// Unlike memory, a bare number is bytes and the release decides what `MB` is.
pub fn size(text: &str, kilobyte: u64) -> Result<Bytes, String> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = |letter| "KMGTP".find(letter).map(|place| place as u32 + 1);
    let scale = match unit.chars().collect::<Vec<_>>()[..] {
        [] => Some(1),
        [letter] | [letter, 'i', 'B'] => power(letter).map(|power| 1024_u64.pow(power)),
        [letter, 'B'] => power(letter).map(|power| kilobyte.pow(power)),
        _ if text == "INFINITE" => return Ok(Bytes(u64::MAX)),
        _ => None,
    };
    let bytes = digits.parse::<u64>().ok().zip(scale).and_then(|(count, scale)| count.checked_mul(scale));
    bytes.map(Bytes).ok_or_else(|| format!("an unreadable size `{text}`"))
}

impl DataWarp {
    fn size_of(&self, record: &Record, key: &str) -> Result<Bytes, String> {
        size(record.text(key)?, self.dialect.kilobyte)
    }

    /// Reads the lines about buffers out of all that `scontrol` printed, and gives back the others.
    pub fn read(&self, output: &str, names: &Names) -> Result<(BurstBufferView, String), String> {
        let (mut view, mut rest) = (BurstBufferView::default(), String::new());
        for line in output.lines() {
            let bare = line.trim_start_matches("scontrol: ").trim();
            let record = Record::new(bare);
            if matches!(record.kind(), "Name" | "JobID" | "UserID") {
                self.add(&record, names, &mut view).map_err(|cause| format!("{cause} in `{bare}`"))?;
            } else if !matches!(bare, "Allocated Buffers:" | "Per User Buffer Use:") {
                // A job's directives, and the dated notes of its failures, break its record into lines.
                let continues = line.starts_with(|c: char| c == '#' || c.is_ascii_digit());
                rest.extend([if continues { " " } else { "\n" }, line]);
            }
        }
        Ok((view, rest))
    }

    fn add(&self, record: &Record, names: &Names, view: &mut BurstBufferView) -> Result<(), String> {
        let user =
            || record.text("UserID").map(|user| names.original(user.split('(').next().unwrap_or_default()));
        let buffer = match record.kind() {
            "UserID" => {
                view.users.push(UserSpace { user: user()?, used: self.size_of(record, "Used")? });
                return Ok(());
            }
            "JobID" => {
                // Old releases show a buffer that they have read back as that of a task: `0_0(7)`.
                let token =
                    record.text("JobID")?.rsplit('(').next().unwrap_or_default().trim_end_matches(')');
                BufferId::Job(self.job(token).unwrap_or(Name::new(token)))
            }
            _ if record.text("DefaultPool").is_ok() => {
                for pool in record.sections(|key, _| key == "DefaultPool" || key.contains("PoolName[")) {
                    // The Lua plugin has no default pool, and a vendor's tool may have pools that the cluster does not use.
                    let is_idle = |view: &PoolView| {
                        pool.optional(pool.kind()).is_none()
                            || self.tool.is_some() && !self.words.contains_key(&view.pool)
                    };
                    view.pools.extend(Some(self.pool(&pool)?).filter(|view| !is_idle(view)));
                }
                return Ok(());
            }
            _ => BufferId::Persistent(self.name(record.text("Name")?)),
        };
        let pool = record.optional("Pool").map(|word| self.name(word));
        view.buffers.push(BufferView { buffer, pool, user: user()?, size: self.size_of(record, "Size")? });
        Ok(())
    }

    fn pool(&self, section: &Record) -> Result<PoolView, String> {
        let (total, used) = (self.size_of(section, "TotalSpace")?, self.size_of(section, "UsedSpace")?);
        let free = match self.dialect.shows_free_space {
            true => self.size_of(section, "FreeSpace")?,
            false => Bytes(total.0.saturating_sub(used.0)),
        };
        Ok(PoolView {
            pool: self.name(section.text(section.kind())?),
            space: PoolSpace { granularity: self.size_of(section, "Granularity")?, total, free },
            used,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_exactly() {
        let read = ["0", "4294967297", "218016MiB", "3MB", "4PiB"].map(|text| size(text, 1000).unwrap().0);
        assert_eq!(read, [0, (1 << 32) + 1, 228_606_345_216, 3_000_000, 1 << 52]);
        assert!(["", "MiB", "5N", "99999PiB"].iter().all(|text| size(text, 1000).is_err()));
        assert_eq!(["218016M", "218016MB"].map(|text| size(text, 1024).unwrap().0), [228_606_345_216; 2]);
    }
}
