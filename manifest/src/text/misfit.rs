//! Why a text does not fit its template.

use std::fmt;
use std::ops::Range;

use super::matcher::{End, Matcher, line_end, space_at};
use super::template::Template;

/// A longer line is cut when it is shown.
const MAX_SHOWN_CHARS: usize = 200;

/// The line at which a text stops fitting, and what was expected there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Misfit {
    line: usize,
    expected: String,
    /// `None` at the end of the text.
    found: Option<String>,
    /// The number and the text of the record's first line, if that is an earlier one.
    record: Option<(usize, String)>,
}

impl Misfit {
    /// Says where the alternative that gets furthest stops, when none matches after `space`.
    pub(super) fn among(alternatives: &[Template], text: &str, space: Range<usize>) -> Self {
        let stops = alternatives.iter().map(|it| stop(it, text, space.clone()));
        let stops = Vec::from_iter(stops);
        let furthest = stops.iter().map(|it| it.0).max().unwrap_or(space.end);
        let mut expected = Vec::from_iter(stops.into_iter().filter(|it| it.0 == furthest));
        expected.dedup();
        let expected = Vec::from_iter(expected.into_iter().map(|it| it.1));
        let mut misfit = Self::at(text, furthest, expected.join(" or "));
        let first = Self::at(text, space.end, String::new());
        misfit.record = (first.found.filter(|_| furthest > space.end)).map(|it| (first.line, it));
        misfit
    }

    pub(super) fn at(text: &str, at: usize, expected: String) -> Self {
        let line = text[at..line_end(text, at)].trim_end();
        Self {
            line: memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count() + 1,
            expected,
            found: (!text[at..].trim_start().is_empty()).then(|| line.to_owned()),
            record: None,
        }
    }

    /// The number of the line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Rewrites the lines that it quotes, so that a secret is masked before a long line is cut.
    #[must_use]
    pub fn masked(mut self, mask: impl Fn(&str) -> String) -> Self {
        let record = self.record.as_mut().map(|it| &mut it.1);
        for line in self.found.iter_mut().chain(record) {
            *line = mask(line);
        }
        self
    }
}

/// The start of the first line that does not fit `template`, and what should be there.
///
/// It matches ever more of the template's lines, so the matcher need keep no account of its failures.
fn stop(template: &Template, text: &str, space: Range<usize>) -> (usize, String) {
    let source = &template.source;
    let (mut at, mut matched, mut is_open) = (space.end, 0, false);
    for end in (source.match_indices('\n').map(|it| it.0)).chain([source.len()]) {
        let lines = &source[matched..end];
        let Some(start) = Template::parse(&source[..end])
            .ok()
            .filter(|_| !lines.trim().is_empty())
        else {
            continue;
        };
        let Some(reached) = Matcher::new(&start, text, End::OfLine).after(space.clone()) else {
            let line = lines.trim_start_matches('\n');
            let blanks = &lines[..lines.len() - line.len()];
            return match text[at..].starts_with(blanks) {
                _ if is_open => (at, format!("`{line}` here or on a later line")),
                true => (at + blanks.len(), format!("`{line}`")),
                false => (at, "a blank line".into()),
            };
        };
        at = text.len().min(line_end(text, reached) + 1);
        (matched, is_open) = (source.len().min(end + 1), start.is_open_ended());
    }
    (space_at(text, at).end, "the end of the text".into())
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: expected {}, found ", self.line, self.expected)?;
        match self.found.as_deref() {
            None => f.write_str("the end of the text")?,
            Some("") => f.write_str("a blank line")?,
            Some(line) => quote(line, f)?,
        }
        let Some((number, line)) = &self.record else {
            return Ok(());
        };
        write!(f, " (reading from line {number}, ")?;
        quote(line, f)?;
        f.write_str(")")
    }
}

impl std::error::Error for Misfit {}

fn quote(line: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match line.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((cut, _)) => write!(f, "`{}…`", &line[..cut]),
        None => write!(f, "`{line}`"),
    }
}
