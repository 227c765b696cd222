//! Puts a server's text into Markdown, where it stays text.

use crate::terminal::{one_line, printable};

/// No HTML, image or code fence comes of it.
fn inert(text: &str) -> String {
    text.replace('<', "&lt;")
        .replace("![", "!&#91;")
        .replace("```", "&#96;&#96;&#96;")
        .replace("~~~", "&#126;&#126;&#126;")
}

/// A block quote, which no line of the text can end.
pub(super) fn quote(text: &str) -> String {
    let text = inert(&printable(text.trim()));
    text.lines()
        .map(|line| format!("> {line}").trim_end().to_owned() + "\n")
        .collect()
}

/// The inside of a table cell.
pub(super) fn cell(text: &str) -> String {
    inert(&one_line(text.trim())).replace('|', "&#124;")
}

/// A code span that is safe in a heading or a cell.
pub(super) fn code(text: &str) -> String {
    format!("`{}`", one_line(text).replace('`', "'").replace('|', "\\|"))
}

pub(super) fn link(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b':' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!(
        "[{}]({})",
        code(path),
        path.bytes().map(encode).collect::<String>()
    )
}
