//! Adds a line to a recording that other threads and processes are adding to.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::record::{MAX_LINE_BYTES, Record, is_cut_off};

/// How every line that we write starts.
const LINE_START: &[u8] = br#"{"format":"#;

/// Adds `record` to the file at `path`, which is made if need be, with its folder.
///
/// The file is locked meanwhile, so lines never mix. A line that an earlier writer left cut off is
/// removed, since it could not be skipped once it was no longer the last.
pub fn append(path: &Path, record: &Record) -> io::Result<()> {
    let mut line = serde_json::to_vec(record)?;
    // A server may indent its result. JSON has raw line breaks only between its tokens.
    line.retain(|byte| !matches!(byte, b'\n' | b'\r'));
    line.push(b'\n');
    if line.len() as u64 > MAX_LINE_BYTES {
        let limit = MAX_LINE_BYTES >> 20;
        let message = format!("the line would be over the limit of {limit} MiB");
        return Err(io::Error::other(message));
    }
    // Not in append mode, in which Windows cannot shorten a file.
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    let mut file = options.open(path).or_else(|_| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        options.open(path)
    })?;
    file.lock()?;
    let (start, tail) = unfinished_line(&mut file)?;
    let is_ours = tail.starts_with(LINE_START) || LINE_START.starts_with(&tail);
    if is_ours && is_cut_off(&tail) {
        file.set_len(start)?;
    } else if !tail.is_empty() {
        line.insert(0, b'\n');
    }
    file.seek(SeekFrom::End(0))?;
    file.write_all(&line)
}

/// What follows the last line break, and where that starts.
fn unfinished_line(file: &mut File) -> io::Result<(u64, Vec<u8>)> {
    let end = file.metadata()?.len();
    let mut window = 1;
    loop {
        let from = end.saturating_sub(window);
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(from))?;
        Read::take(&*file, window).read_to_end(&mut bytes)?;
        match bytes.iter().rposition(|&byte| byte == b'\n') {
            Some(at) => return Ok((from + at as u64 + 1, bytes.split_off(at + 1))),
            None if from == 0 => return Ok((0, bytes)),
            None if window >= MAX_LINE_BYTES => {
                return Err(io::Error::other("the file is not a recording"));
            }
            None => window *= 16,
        }
    }
}
