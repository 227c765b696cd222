//! All that is printed goes through here, so that a server's text cannot drive the terminal.

use std::env;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use anstream::ColorChoice;
use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();

/// Results go to stdout; progress, warnings and errors to stderr.
///
/// A closed pipe is not an error: the exit status still says what was found.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Terminal {
    pub(crate) quiet: bool,
    /// Cargo hides a build script's output, but for lines in its own syntax.
    pub(crate) build_script: bool,
    /// Whether a drift report lists each rewording, which it otherwise counts.
    pub(crate) lists_wording: bool,
}

impl Terminal {
    /// A line of progress, laid out as cargo's are.
    pub(crate) fn status(self, verb: &str, text: impl Display) {
        if !self.quiet {
            let text = one_line(&text.to_string());
            _ = writeln!(anstream::stderr(), "{GREEN}{verb:>12}{GREEN:#} {text}");
        }
    }

    pub(crate) fn warn(self, text: impl Display) {
        let text = printable(&text.to_string());
        if self.build_script {
            text.lines()
                .for_each(|line| println!("cargo::warning={line}"));
        } else {
            _ = writeln!(anstream::stderr(), "{YELLOW}warning{YELLOW:#}: {text}");
        }
    }

    #[cfg(feature = "command")]
    pub(crate) fn error(self, text: impl Display) {
        _ = writeln!(
            anstream::stderr(),
            "{RED}error{RED:#}: {}",
            printable(&text.to_string())
        );
    }

    /// One line of a result, from styled parts.
    pub(crate) fn line(self, parts: &[(Style, &str)]) {
        let mut lines = Lines::default();
        lines.push(parts);
        self.lines(&lines);
    }

    pub(crate) fn lines(self, Lines(text): &Lines) {
        if self.build_script {
            self.warn(strip_str(text));
        } else {
            let mut stdout = anstream::stdout();
            // Left to the stream, stripping the colour would cost a system call for each line.
            note_failure(match stdout.current_choice() {
                ColorChoice::Never => stdout.write_all(strip_str(text).to_string().as_bytes()),
                _ => stdout.write_all(text.as_bytes()),
            });
        }
    }

    /// A result that may have several lines.
    #[cfg(feature = "command")]
    pub(crate) fn text(self, text: &str) {
        let text = printable(text.strip_suffix('\n').unwrap_or(text));
        note_failure(writeln!(anstream::stdout(), "{text}"));
    }

    /// A part of a result that has no place in the one value on stdout.
    #[cfg(feature = "command")]
    pub(crate) fn aside(self, text: &str) {
        _ = writeln!(anstream::stderr(), "{}", printable(text.trim_end()));
    }

    /// A result for machines. It parses back exactly.
    #[cfg(feature = "command")]
    pub(crate) fn json(self, mut value: serde_json::Value) {
        value.sort_all_objects();
        self.json_text(&value.to_string());
    }

    /// The same for a server's own JSON, whose keys and digits stay as they are.
    #[cfg(feature = "command")]
    pub(crate) fn json_text(self, json: &str) {
        let json = mcp_bindgen::__private::dynamic::indented(json);
        let text = escape(&json, |c| format!("\\u{:04x}", u32::from(c)));
        note_failure(writeln!(anstream::stdout(), "{text}"));
    }
}

/// Why a result could not be written to stdout, as on a full disk.
pub(crate) static STDOUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

fn note_failure(written: io::Result<()>) {
    if let Err(error) = written
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        _ = STDOUT_FAILURE.set(error);
    }
}

/// Styled lines that are safe to print.
#[derive(Default)]
pub(crate) struct Lines(String);

impl Lines {
    pub(crate) fn push(&mut self, parts: &[(Style, &str)]) {
        for (style, text) in parts {
            _ = write!(self.0, "{style}{}{style:#}", one_line(text));
        }
        self.0.push('\n');
    }
}

/// Rewrites the characters that control a terminal or reorder text, but for tabs and line feeds.
fn escape(text: &str, written: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && !matches!(c, '\n' | '\t')) {
            safe += &written(c);
        } else {
            safe.push(c);
        }
    }
    safe
}

pub(crate) fn printable(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |c| {
        c.escape_default().to_string()
    })
}

pub(crate) fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// A path as the user would type it from here.
pub(crate) fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    path.strip_prefix(here)
        .unwrap_or(path)
        .display()
        .to_string()
}

/// Such as `1 tool` or `2 tools`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
