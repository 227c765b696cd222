//! The folders that a server may work in, as the protocol names them.

use std::path::{self, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::transport::TransportContext;
use crate::{Error, ErrorKind};

/// What is escaped in the path of a `file:` URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b':')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) fn list(context: &TransportContext) -> Result<Vec<Value>, Error> {
    let expander = context.server().expander(&context.secrets);
    let roots = context.server().spec.roots.iter().flatten();
    roots
        .map(|text| root(expander.os_string(text)?.as_ref()))
        .collect()
}

fn root(path: &Path) -> Result<Value, Error> {
    if let Some(uri) = path.to_str().filter(|text| text.starts_with("file:")) {
        return Ok(json!({ "uri": uri }));
    }
    let path = path::absolute(path).map_err(|error| {
        let message = format!("the root {path:?} is not a usable path: {error}");
        Error::new(ErrorKind::Config, message).with_source(error)
    })?;
    let bytes = path.as_os_str().as_encoded_bytes();
    let uri = match cfg!(windows) {
        true => windows_uri(bytes),
        false => format!("file://{}", percent_encode(bytes, ESCAPED)),
    };
    let name = path.file_name().unwrap_or(path.as_os_str());
    Ok(json!({ "uri": uri, "name": name.to_string_lossy() }))
}

/// `canonicalize` puts `\\?\` before a path, which in a URI would be read as a host.
fn windows_uri(path: &[u8]) -> String {
    let path = Vec::from_iter(path.iter().map(|&it| if it == b'\\' { b'/' } else { it }));
    let (opening, rest) = match path.as_slice() {
        [b'/', b'/', b'?' | b'.', b'/', rest @ ..] => match rest.split_at_checked(4) {
            Some((word, host)) if word.eq_ignore_ascii_case(b"UNC/") => ("file://", host),
            _ => ("file:///", rest),
        },
        [b'/', b'/', host @ ..] => ("file://", host),
        drive => ("file:///", drive),
    };
    format!("{opening}{}", percent_encode(rest, ESCAPED))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_path_is_a_plain_file_uri_however_it_is_prefixed() {
        for (path, uri) in [
            (r"C:\my notes\a#1", "file:///C:/my%20notes/a%231"),
            (r"\\?\C:\notes", "file:///C:/notes"),
            (r"\\.\C:\", "file:///C:/"),
            (r"\\host\share\notes", "file://host/share/notes"),
            (r"\\?\UNC\host\share\notes", "file://host/share/notes"),
        ] {
            assert_eq!(super::windows_uri(path.as_bytes()), uri);
        }
    }
}
