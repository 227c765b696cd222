//! Matches a template at a place in a text.
//!
//! It backtracks, but each text slot remembers the stretch in which it has failed and never searches
//! there again. So the time is linear in the text, whatever the text is.

use std::ops::Range;

use memchr::{memchr, memchr2};

use super::number;
use super::template::{Kind, Template};

/// Where a match must end, white space aside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    OfLine,
    OfText,
}

pub(super) struct Matcher<'a> {
    pub(super) template: &'a Template,
    text: &'a str,
    end: End,
    /// The length of the text without the white space at its end.
    content_end: usize,
    /// For each slot, starts from which the rest is known not to match.
    failed: Vec<Range<usize>>,
    /// For each slot, what it took in the last match.
    pub(super) values: Vec<Range<usize>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(template: &'a Template, text: &'a str, end: End) -> Self {
        Self {
            template,
            text,
            end,
            content_end: text.trim_end().len(),
            failed: vec![0..0; template.slots.len()],
            values: vec![0..0; template.slots.len()],
        }
    }

    /// Matches what follows `space`, which is white space, and gives the end of the last line.
    ///
    /// Under [`End::OfLine`], a last `:lines` slot is left empty, and its start is given.
    pub(super) fn after(&mut self, space: Range<usize>) -> Option<usize> {
        let template = self.template;
        if let Some(end) = self.fixed(&template.before, space.end, 0) {
            return Some(end);
        }
        // An empty first value leaves the template's own white space at the start.
        let first = template.slots.first()?;
        let own_space = first.after.len() - first.after.trim_start().len();
        if !template.before.is_empty() || !first.kind.is_text() || own_space == 0 {
            return None;
        }
        let start = space.end.checked_sub(own_space)?;
        (start >= space.start).then(|| self.take(0, start..start))?
    }

    /// Matches `fixed` at `at`, and then all from the slot `next` on.
    fn fixed(&mut self, fixed: &str, at: usize, next: usize) -> Option<usize> {
        let rest = &self.text.as_bytes()[at..];
        if rest.starts_with(fixed.as_bytes()) {
            return self.slot(next, at + fixed.len());
        }
        // An empty last value leaves white space at the end, which the server may have cut.
        let [last] = &self.template.slots[next..] else {
            return None;
        };
        let label = fixed.trim_end();
        let may_be_empty = last.kind.is_text() && last.after.is_empty() && !label.is_empty();
        if !may_be_empty || !rest.starts_with(label.as_bytes()) {
            return None;
        }
        let end = self.finish(at + label.len())?;
        self.values[next] = end..end;
        Some(end)
    }

    /// Gives `value` to a slot, if the rest then matches.
    fn take(&mut self, index: usize, value: Range<usize>) -> Option<usize> {
        let end = self.fixed(&self.template.slots[index].after, value.end, index + 1)?;
        self.values[index] = value;
        Some(end)
    }

    fn slot(&mut self, index: usize, at: usize) -> Option<usize> {
        match self.template.slots.get(index) {
            None => self.finish(at),
            Some(slot) if slot.kind.is_text() => self.text_slot(index, at),
            Some(_) => self.typed_slot(index, at),
        }
    }

    fn finish(&self, at: usize) -> Option<usize> {
        if self.end == End::OfText {
            return (at >= self.content_end).then_some(self.text.len());
        }
        let rest = self.text[at..].trim_start_matches(|c: char| c != '\n' && c.is_whitespace());
        (rest.is_empty() || rest.starts_with('\n')).then_some(self.text.len() - rest.len())
    }

    fn text_slot(&mut self, index: usize, start: usize) -> Option<usize> {
        let (text, slots) = (self.text, &self.template.slots);
        let (slot, failed) = (&slots[index], self.failed[index].clone());
        if failed.contains(&start) {
            return None;
        }
        let is_last = slot.after.is_empty() && index + 1 == slots.len();
        if is_last && slot.kind == Kind::Lines {
            let end = match self.end {
                End::OfLine => start,
                End::OfText => text.len(),
            };
            self.values[index] = start..end;
            return Some(end);
        }
        let mut at = start;
        loop {
            // Goes to the next place where the value could end.
            let rest = &text.as_bytes()[at..];
            let skipped = match (slot.after.as_bytes().first(), slot.kind) {
                (Some(&byte), Kind::Line) => memchr2(byte, b'\n', rest),
                (Some(&byte), _) => memchr(byte, rest),
                (None, _) if is_last => memchr(b'\n', rest),
                (None, _) => (0..rest.len()).find(|it| text.is_char_boundary(at + it)),
            };
            at += skipped.unwrap_or(rest.len());
            if failed.contains(&at) {
                self.failed[index].start = start;
                return None;
            }
            if let Some(end) = self.take(index, start..at) {
                return Some(end);
            }
            if at == text.len() || (slot.kind == Kind::Line && text.as_bytes()[at] == b'\n') {
                self.failed[index] = start..at + 1;
                return None;
            }
            at += 1;
        }
    }

    fn typed_slot(&mut self, index: usize, start: usize) -> Option<usize> {
        let (text, slots) = (self.text, &self.template.slots);
        let (slot, bytes) = (&slots[index], text.as_bytes());
        // With no fixed text beside it, a number takes all of its digits: `12kg` is not 1 and `2kg`.
        let follows_slot = index > 0 && slots[index - 1].after.is_empty();
        let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        if follows_slot && start > 0 && is_digit(start - 1) && is_digit(start) {
            return None;
        }
        let longest = start + number::longest(slot.kind, &bytes[start..]);
        let shortest = if slot.after.is_empty() {
            longest
        } else {
            start
        };
        (shortest..=longest).find_map(|end| {
            let may_end = slot.after.is_empty() || bytes.get(end) == slot.after.as_bytes().first();
            let fits = may_end && number::fits(slot.kind, &text[start..end]);
            fits.then(|| self.take(index, start..end))?
        })
    }
}

/// The white space that starts at `at`.
pub(super) fn space_at(text: &str, at: usize) -> Range<usize> {
    at..text.len() - text[at..].trim_start().len()
}

/// Where the line that holds `at` ends.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}
