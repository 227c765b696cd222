//! Reads a recording line by line, in memory that does not grow with its length.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::record::{FORMAT, MAX_LINE_BYTES, Record, is_cut_off};
use crate::text_file::decode_text;

/// The records of a file, in order. It ends after the first error.
#[derive(Debug)]
pub struct Reader {
    path: PathBuf,
    /// `None` once it has ended.
    file: Option<BufReader<File>>,
    buffer: Vec<u8>,
    line: u64,
    was_cut_off: bool,
}

/// Why a recording could not be read. It names the file and the line.
#[derive(Debug)]
pub struct RecordingError {
    place: String,
    cause: String,
}

impl std::fmt::Display for RecordingError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}

impl std::error::Error for RecordingError {}

impl Reader {
    /// Opens the recording at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, RecordingError> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| RecordingError {
            place: path.display().to_string(),
            cause: format!("cannot open the recording: {error}"),
        })?;
        Ok(Self {
            path: path.to_owned(),
            file: Some(BufReader::new(file)),
            buffer: Vec::new(),
            line: 0,
            was_cut_off: false,
        })
    }

    /// `file:line` of the record that was read last.
    pub fn place(&self) -> String {
        format!("{}:{}", self.path.display(), self.line)
    }

    /// Once the records have ended: what to tell the user, if the last line was cut off.
    pub fn warning(&self) -> Option<String> {
        let warning = || format!("{}: the last line is cut off, and is skipped", self.place());
        self.was_cut_off.then(warning)
    }

    fn read(&mut self) -> Result<Option<Record>, String> {
        while let Some(file) = &mut self.file {
            self.buffer.clear();
            self.line += 1;
            let mut file = file.take(MAX_LINE_BYTES + 1);
            match file.read_until(b'\n', &mut self.buffer) {
                Ok(0) => break,
                Ok(length) if length as u64 > MAX_LINE_BYTES => {
                    let limit = MAX_LINE_BYTES >> 20;
                    return Err(format!("the line is over the limit of {limit} MiB"));
                }
                Ok(_) => {}
                Err(error) => return Err(format!("cannot read the recording: {error}")),
            }
            // A line that is cut off may end inside a character.
            let text = decode_text(&self.buffer);
            let line = text
                .as_deref()
                .map_or(&*self.buffer, str::as_bytes)
                .trim_ascii();
            if !self.buffer.ends_with(b"\n") && is_cut_off(line) {
                self.was_cut_off = true;
                break;
            }
            if !(line.is_empty() || line.starts_with(b"#") || line.starts_with(b"//")) {
                return parse(line).map(Some);
            }
        }
        Ok(None)
    }
}

impl Iterator for Reader {
    type Item = Result<Record, RecordingError>;

    fn next(&mut self) -> Option<Self::Item> {
        let record = self.read().map_err(|cause| RecordingError {
            place: self.place(),
            cause,
        });
        if !matches!(record, Ok(Some(_))) {
            self.file = None;
        }
        record.transpose()
    }
}

fn parse(line: &[u8]) -> Result<Record, String> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let line = str::from_utf8(line)
        .map_err(|_| "the line is not UTF-8; save the file again in that encoding")?;
    let record = serde_json::from_str::<Record>(line);
    let format = match &record {
        Ok(record) => record.format,
        Err(_) => serde_json::from_str(line).map_or(FORMAT, |it: Version| it.format),
    };
    if format > FORMAT {
        return Err(format!(
            "the line has format {format}, and this version reads up to format {FORMAT}; \
             upgrade mcp-bindgen"
        ));
    }
    let cause = match record {
        Ok(it) if it.method() == "tools/call" && it.result().is_some() && it.tool().is_none() => {
            "its `params` need the tool's `name`".to_owned()
        }
        Ok(record) if record.result().is_some() != record.failure().is_some() => return Ok(record),
        Ok(_) => "it needs either a `result` or an `error`".to_owned(),
        // The parser counts lines from the start of this one.
        Err(error) => error.to_string().replace("at line 1 column", "at column"),
    };
    Err(format!("the line is not a recorded request: {cause}"))
}
