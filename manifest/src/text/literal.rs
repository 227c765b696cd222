//! Text that describes itself: JSON, or what Python's `repr` prints.

use std::borrow::Cow;
use std::fmt::Write;

use serde::de::IgnoredAny;

use super::number;
use super::template::Kind;

/// Each level takes stack.
const MAX_DEPTH: usize = 512;

/// The JSON of a whole text that is JSON, a Python literal, or one fenced block of either.
///
/// Numbers keep every digit, and those that are not finite become null. Tuples and sets become
/// lists, and bytes a list of numbers.
pub fn literal(text: &str) -> Option<Cow<'_, str>> {
    let text = without_fence(text);
    if serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return Some(text.into());
    }
    let mut python = Python {
        rest: text,
        json: String::new(),
    };
    python.value(MAX_DEPTH)?;
    python.rest.is_empty().then_some(python.json.into())
}

/// What is inside the Markdown fence that is all of `text`, or else `text`; trimmed.
fn without_fence(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}').trim();
    let body = |mark: char| {
        let fence = &text[..text.len() - text.trim_start_matches(mark).len()];
        let (_language, body) = text.split_once('\n').filter(|_| fence.len() >= 3)?;
        Some(body.strip_suffix(fence)?.trim())
    };
    ['`', '~'].into_iter().find_map(body).unwrap_or(text)
}

/// Python's `json.dumps` prints JSON with `NaN` in it, so JSON's words are here too.
const WORDS: [(&str, &str); 13] = [
    ("None", "null"),
    ("True", "true"),
    ("False", "false"),
    ("null", "null"),
    ("true", "true"),
    ("false", "false"),
    ("inf", "null"),
    ("-inf", "null"),
    ("nan", "null"),
    ("Infinity", "null"),
    ("-Infinity", "null"),
    ("NaN", "null"),
    ("set()", "[]"),
];

struct Python<'a> {
    rest: &'a str,
    json: String,
}

impl Python<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let rest = self.rest.strip_prefix(token);
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, levels: usize) -> Option<()> {
        self.rest = self.rest.trim_ascii_start();
        match self.rest.as_bytes() {
            [b'[', ..] => self.items("]", levels),
            [b'(', ..] => self.items(")", levels),
            [b'{', ..] => self.items("}", levels),
            [b'\'' | b'"', ..] => self.string(),
            [b'b', b'\'' | b'"', ..] => self.bytes(),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.number(),
            _ => {
                let (_, json) = WORDS.iter().find(|(word, _)| self.eat(word))?;
                self.json += json;
                Some(())
            }
        }
    }

    /// A list, a tuple, a set or a dict.
    fn items(&mut self, close: &str, levels: usize) -> Option<()> {
        let (levels, open) = (levels.checked_sub(1)?, self.json.len());
        self.rest = &self.rest[1..];
        self.json.push('[');
        let (mut is_dict, mut count, mut has_comma) = (close == "}", 0, true);
        while !self.eat(close) {
            if !has_comma {
                return None;
            }
            self.json.extend((count > 0).then_some(','));
            let start = self.json.len();
            self.value(levels)?;
            if is_dict && self.eat(":") {
                self.make_key(start)?;
                self.value(levels)?;
            } else if is_dict && count > 0 {
                return None;
            } else {
                is_dict = false;
            }
            (count, has_comma) = (count + 1, self.eat(","));
        }
        // `(3)` is a remark in brackets. Python prints a tuple of one as `(3,)`.
        if close == ")" && count == 1 && !has_comma {
            return None;
        }
        if is_dict {
            self.json.replace_range(open..=open, "{");
        }
        self.json.push(if is_dict { '}' } else { ']' });
        Some(())
    }

    /// Turns the value that was written from `start` into a key, as `json.dumps` does.
    fn make_key(&mut self, start: usize) -> Option<()> {
        match self.json.as_bytes()[start] {
            b'"' => {}
            b'[' | b'{' => return None,
            _ => {
                self.json.insert(start, '"');
                self.json.push('"');
            }
        }
        self.json.push(':');
        Some(())
    }

    fn number(&mut self) -> Option<()> {
        let length = number::longest(Kind::Float, self.rest.as_bytes());
        let (number, rest) = self.rest.split_at(length);
        // This refuses `007`, which is no number in either language.
        serde_json::from_str::<IgnoredAny>(number).ok()?;
        self.rest = rest;
        self.json += number;
        Some(())
    }

    fn string(&mut self) -> Option<()> {
        let mut units = Vec::new();
        self.quoted(|code| match char::from_u32(code) {
            Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            // Half of a pair, as JSON escapes it. Anything higher is left without its other half.
            None => units.push(code.try_into().unwrap_or(0xdc00)),
        })?;
        let text = String::from_utf16(&units).ok()?;
        self.json += &serde_json::to_string(&text).ok()?;
        Some(())
    }

    fn bytes(&mut self) -> Option<()> {
        self.rest = &self.rest[1..];
        let mut bytes = Vec::new();
        self.quoted(|code| bytes.push(code))?;
        let are_bytes = bytes.iter().all(|&code| code <= 0xff);
        are_bytes.then(|| write!(self.json, "{bytes:?}").ok())?
    }

    /// Gives the code of each character between the quotes.
    fn quoted(&mut self, mut take: impl FnMut(u32)) -> Option<()> {
        let mut chars = self.rest.chars();
        let quote = chars.next()?;
        loop {
            let code = match chars.next()? {
                c if c == quote => break,
                '\n' => return None,
                '\\' => escaped(&mut chars)?,
                c => c.into(),
            };
            take(code);
        }
        self.rest = chars.as_str();
        Some(())
    }
}

fn escaped(chars: &mut std::str::Chars<'_>) -> Option<u32> {
    let digits = match chars.next()? {
        c @ ('\\' | '\'' | '"' | '/') => return Some(c.into()),
        'b' => return Some(0x08),
        't' => return Some(0x09),
        'n' => return Some(0x0a),
        'f' => return Some(0x0c),
        'r' => return Some(0x0d),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    (0..digits).try_fold(0, |code, _| Some(code << 4 | chars.next()?.to_digit(16)?))
}
