//! The audit file. A line is written when its call ends, so its room is reserved before the call.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use mcp_bindgen::Error;

use crate::misconfigured;

/// The least room that counts as being able to audit.
const USUAL_LINE_BYTES: u64 = 256;

pub(super) fn open(path: &Path) -> Result<(File, PathBuf), Error> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).append(true).open(path);
    let shown = path.display();
    let file =
        file.map_err(|it| misconfigured(format!("cannot open the audit file {shown}: {it}")));
    Ok((file?, path.to_owned()))
}

/// It outlasts a reload, so a call under way ends up in the new file.
#[derive(Default)]
pub(super) struct AuditFile {
    file: Option<(File, PathBuf)>,
    /// The bytes that calls under way will write.
    reserved: u64,
    /// The bytes that were last refused, until a reservation succeeds.
    refused: Option<u64>,
    /// Lines that could not be written in spite of their reservation. No call runs until they are.
    unwritten: VecDeque<String>,
    /// False if the file may end in a torn line.
    is_whole: bool,
}

impl AuditFile {
    pub(super) fn replace(&mut self, file: Option<(File, PathBuf)>) {
        (self.file, self.is_whole) = (file, false);
        _ = self.flush();
    }

    pub(super) fn is_on(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn can_write(&mut self) -> bool {
        self.check(self.refused.unwrap_or_default().max(USUAL_LINE_BYTES))
    }

    /// If this succeeds, [`append`](Self::append) must follow.
    pub(super) fn reserve(&mut self, bytes: u64) -> bool {
        let has_room = self.check(bytes);
        self.reserved += if has_room { bytes } else { 0 };
        has_room
    }

    /// Returns whether the line is in the file. If not, it is kept until it can be.
    pub(super) fn append(&mut self, line: String, reserved: u64) -> bool {
        self.reserved -= reserved;
        self.unwritten.push_back(line);
        let written = self.flush().inspect_err(|error| {
            let line = self.unwritten.back().map(|it| it.trim_end());
            tracing::error!(line, "cannot write to the audit file: {error}");
        });
        written.is_ok()
    }

    fn check(&mut self, bytes: u64) -> bool {
        let outcome = self.flush().and_then(|()| match &self.file {
            Some((file, _)) => make_room(file, self.reserved + bytes),
            None => Ok(()),
        });
        let had_room = self.refused.is_none();
        self.refused = outcome.is_err().then_some(bytes);
        match &outcome {
            Err(error) if had_room => {
                tracing::error!("calls are refused until the audit file can be written: {error}");
            }
            Ok(()) if !had_room => tracing::warn!("the audit file can be written again"),
            _ => {}
        }
        outcome.is_ok()
    }

    fn flush(&mut self) -> io::Result<()> {
        let Some((file, path)) = &mut self.file else {
            return Ok(());
        };
        while let Some(line) = self.unwritten.front() {
            if !std::mem::take(&mut self.is_whole) && file.metadata()?.is_file() && is_torn(path) {
                file.write_all(b"\n")?;
            }
            file.write_all(line.as_bytes())?;
            self.is_whole = true;
            self.unwritten.pop_front();
        }
        Ok(())
    }
}

fn is_torn(path: &Path) -> bool {
    let mut last = [b'\n'];
    _ = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)
    });
    last != [b'\n']
}

/// Has the file system set aside blocks after the end of the file.
#[cfg(target_os = "linux")]
fn make_room(mut file: &File, bytes: u64) -> io::Result<()> {
    use rustix::fs::{FallocateFlags, fallocate};
    use rustix::io::Errno;
    use rustix::process::{Resource, getrlimit};

    let metadata = file.metadata()?;
    if !metadata.is_file() {
        // A device that is full refuses even this.
        return file.write(&[]).map(drop);
    }
    let limit = getrlimit(Resource::Fsize).current;
    if limit.is_some_and(|limit| metadata.len() + bytes > limit) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    match fallocate(file, FallocateFlags::KEEP_SIZE, metadata.len(), bytes) {
        Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG | Errno::IO | Errno::ROFS)) => {
            Err(error.into())
        }
        // Not every file system can do it.
        _ => Ok(()),
    }
}

#[cfg(not(target_os = "linux"))]
fn make_room(_: &File, _: u64) -> io::Result<()> {
    Ok(())
}
