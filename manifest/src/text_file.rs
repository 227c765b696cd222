//! From a file's bytes to its text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// The largest manifest or config file that is read.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// Reads a text file of up to [`MAX_FILE_BYTES`], as [`decode_text`] does.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    decode_text(&bytes).map(Cow::into_owned)
}

/// Decodes UTF-8, or whatever a byte order mark announces. The error gives the line of a byte that
/// is neither.
pub fn decode_text(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let malformed = is_malformed.then(|| text.find(char::REPLACEMENT_CHARACTER));
    let Some(offset) = malformed.flatten().or_else(|| text.find('\0')) else {
        return Ok(text);
    };
    if is_malformed && text[offset..].chars().nth(1).is_none() {
        let message = "it ends inside a character, so it was cut short or is not UTF-8";
        return Err(io::Error::new(ErrorKind::UnexpectedEof, message));
    }
    let line = text[..offset].matches('\n').count() + 1;
    let message = format!("line {line} is not UTF-8; save the file as UTF-8");
    Err(io::Error::new(ErrorKind::InvalidData, message))
}
