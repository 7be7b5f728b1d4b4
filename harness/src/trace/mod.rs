//! Reads workload traces: the Standard Workload Format, and the output of `sacct --parsable2`.

mod date;
mod rows;
mod sacct;
mod swf;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use schedcheck_models::{Name, Seconds};
use schedcheck_reports::{Oddities, Oddity};

use self::sacct::Sacct;
use self::swf::Swf;
use crate::InputError;

pub const MAX_LINES: usize = 20_000_000;
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// How far down the first row, or sacct's header, may be. Comments and blank lines do not count.
const MAX_TITLES: u64 = 100;

/// The jobs of a trace that can be played, in the order of submission.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Trace {
    /// The size of the machine, if the file gives it.
    pub processors: Option<u32>,
    pub jobs: Vec<TraceJob>,
    pub oddities: Oddities,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TraceJob {
    /// `j` and the job's [id](TraceJob::id).
    pub name: Name,
    /// In the trace's own seconds. Those of a date count from 1970.
    pub submit: Seconds,
    /// At least a second, and at most the limit.
    pub runtime: Seconds,
    pub limit: Seconds,
    pub processors: u32,
}

impl TraceJob {
    pub fn id(&self) -> &'static str {
        &self.name.as_str()[1..]
    }

    /// Sorts 9 before 10, and an array's tasks beside it.
    pub fn by_id(&self) -> (u64, usize, &'static str) {
        let id = self.id();
        let digits = id.bytes().take_while(u8::is_ascii_digit).count();
        (id[..digits].parse().unwrap_or(u64::MAX), id.len(), id)
    }
}

enum Format {
    /// Until its first row, a file counts as one in the Standard Workload Format.
    Swf(Swf),
    Sacct(Sacct),
}

impl Trace {
    pub fn load(file: &Path) -> Result<Trace, InputError> {
        Trace::read(file, File::open(file).map_err(|error| InputError::new(file, error))?)
    }

    /// Reads either format, a line at a time. `file` is only the name in errors.
    pub fn read(file: &Path, bytes: impl Read) -> Result<Trace, InputError> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build(bytes);
        let (mut text, mut line) = (BufReader::with_capacity(1 << 16, decoded), Vec::new());
        let (mut format, mut titles) = (Format::Swf(Swf::default()), 0);
        for number in 1.. {
            line.clear();
            let read = read_line(&mut text, &mut line);
            let refuse = |cause: String| Err(InputError::new(file, cause));
            match read.map_err(|error| InputError::new(file, error))? {
                0 => break,
                _ if number > MAX_LINES => return refuse(format!("it has more than {MAX_LINES} lines")),
                1..=MAX_LINE_BYTES => {}
                _ => return refuse(format!("line {number} is longer than {MAX_LINE_BYTES} bytes")),
            }
            // Each of several joined files may begin with a byte-order mark.
            let line = str::from_utf8(&line).unwrap_or_default().trim_start_matches('\u{feff}');
            let line = line.trim_end_matches(['\r', '\n']);
            let taken = format.take(line).map_err(|cause| InputError::in_line(file, number, line, cause));
            titles += u64::from(!taken?);
            if titles > MAX_TITLES {
                break;
            }
        }
        let mut trace = match format {
            Format::Swf(swf) => swf.finish().ok_or_else(|| InputError::new(file, NO_TRACE))?,
            Format::Sacct(sacct) => sacct.finish().map_err(|cause| InputError::new(file, cause))?,
        };
        trace.oddities.add(Oddity::Title, titles);
        Ok(trace)
    }

    /// Leaves out the jobs that are larger than the machine.
    pub fn fit(&mut self, processors: u32) {
        let before = self.jobs.len();
        self.jobs.retain(|job| job.processors <= processors);
        self.oddities.add(Oddity::TooLarge, (before - self.jobs.len()) as u64);
    }
}

/// Reads to the next LF, CRLF or CR, or until the line is too long, and returns its length.
fn read_line(text: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    while line.len() <= MAX_LINE_BYTES {
        let ahead = text.fill_buf()?;
        let end = memchr::memchr2(b'\n', b'\r', ahead);
        let taken = end.map_or(ahead.len(), |end| end + 1);
        line.extend_from_slice(&ahead[..taken]);
        text.consume(taken);
        if end.is_some() || taken == 0 {
            break;
        }
    }
    if line.ends_with(b"\r") && text.fill_buf()?.starts_with(b"\n") {
        text.consume(1);
    }
    Ok(line.len())
}

const NO_TRACE: &str = "this is no trace: it has neither rows of the Standard Workload Format, with numbers \
    between spaces, nor the header of `sacct --parsable2`. Unpack a compressed file first";

impl Format {
    /// Returns false for a title above the rows.
    fn take(&mut self, line: &str) -> Result<bool, String> {
        match self {
            Format::Sacct(sacct) => sacct.take(line).map(|()| true),
            Format::Swf(swf) => {
                if swf.take(line)? {
                    return Ok(true);
                }
                let Some(sacct) = Sacct::with_header(line)? else { return Ok(false) };
                *self = Format::Sacct(sacct);
                Ok(true)
            }
        }
    }
}
