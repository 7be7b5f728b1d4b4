//! A trace's bytes as lines, unpacked if it is gzipped.

use std::io::{self, BufRead, BufReader, Read, Take};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub const MAX_LINES: usize = 20_000_000;
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// A gzipped trace may unpack to this many times its size, beyond its first bytes.
const MOST_GROWTH: u64 = 300;
const FREE_BYTES: u64 = 16 << 20;
const GZIP: [u8; 2] = [0x1f, 0x8b];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A cause, and the number and the text of its line.
pub(crate) struct Flaw(pub String, pub usize, pub String);

pub(crate) fn flaw(number: usize, line: &[u8]) -> impl FnOnce(String) -> Flaw {
    move |cause| Flaw(cause, number, String::from_utf8_lossy(line).into())
}

struct Unpacked<R> {
    /// Its limit counts the packed bytes down.
    decoder: MultiGzDecoder<Take<R>>,
    given: u64,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let damaged = |error| io::Error::other(format!("this gzip file is damaged or cut short: {error}"));
        let length = self.decoder.read(room).map_err(damaged)?;
        self.given += length as u64;
        if self.given > FREE_BYTES + MOST_GROWTH * (u64::MAX - self.decoder.get_ref().limit()) {
            let cause = format!("it unpacks to over {MOST_GROWTH} times its size; unpack it yourself");
            return Err(io::Error::other(cause));
        }
        Ok(length)
    }
}

pub(crate) struct Lines<'a> {
    text: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
    number: usize,
    most: usize,
}

impl<'a> Lines<'a> {
    pub fn new(mut bytes: impl Read + 'a) -> io::Result<Lines<'a>> {
        let mut head = Vec::new();
        bytes.by_ref().take(GZIP.len() as u64).read_to_end(&mut head)?;
        let (is_packed, bytes) = (head == GZIP, io::Cursor::new(head).chain(bytes));
        let bytes: Box<dyn Read> = match is_packed {
            true => Box::new(Unpacked { decoder: MultiGzDecoder::new(bytes.take(u64::MAX)), given: 0 }),
            false => Box::new(bytes),
        };
        // Only UTF-16 is translated here, as sacct pads its columns by bytes.
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Lines {
            text: BufReader::with_capacity(1 << 16, Box::new(text)),
            line: Vec::new(),
            number: 0,
            most: MAX_LINES,
        })
    }

    /// For a file of which little is kept.
    pub fn without_limit(self) -> Lines<'a> {
        Lines { most: usize::MAX, ..self }
    }

    /// The next line's number, and the line without its LF, CRLF or CR.
    pub fn next(&mut self) -> io::Result<Option<(usize, &[u8])>> {
        self.line.clear();
        self.number += 1;
        loop {
            let ahead = self.text.fill_buf()?;
            if ahead.is_empty() && self.line.is_empty() {
                return Ok(None);
            }
            let end = memchr::memchr2(b'\n', b'\r', ahead).map(|place| (place, ahead[place]));
            let length = end.map_or(ahead.len(), |(place, _)| place);
            self.line.extend_from_slice(&ahead[..length]);
            self.text.consume(length + usize::from(end.is_some()));
            if self.line.len() > MAX_LINE_BYTES {
                let cause = format!("line {} is longer than {MAX_LINE_BYTES} bytes", self.number);
                return Err(io::Error::other(cause));
            } else if matches!(end, Some((_, b'\r'))) && self.text.fill_buf()?.starts_with(b"\n") {
                self.text.consume(1);
            }
            if end.is_some() || length == 0 {
                break;
            }
        }
        if self.number > self.most {
            return Err(io::Error::other(format!("it has more than {MAX_LINES} lines")));
        }
        // Each of several joined files may begin with one.
        Ok(Some((self.number, self.line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.line))))
    }
}
