//! Splits a wire name into lower-case ASCII words.

/// Which punctuation becomes a word. The rest only separates words.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spell {
    /// The sign of a number, as in `+1`.
    Signs,
    /// Whatever is not a mere separator, as in `-price`, `c++` and `<=`.
    Symbols,
    All,
}

pub(super) fn words(wire: &str, spell: Spell) -> Vec<String> {
    let text = deunicode::deunicode_with_tofu(wire, " ");
    // Transliteration trims and pads, which must not hide what tells ASCII names apart.
    let text = if wire.is_ascii() { wire } else { &text };
    if let Some(operator) = operator(text) {
        return operator.split(' ').map(String::from).collect();
    }
    let text = text.as_bytes();
    let wordless = !text.iter().any(u8::is_ascii_alphanumeric);
    let spell = if wordless { Spell::All } else { spell };
    let mut words = Vec::new();
    let mut word = String::new();
    for (index, &byte) in text.iter().enumerate() {
        let (before, after) = (&text[..index], &text[index + 1..]);
        if !byte.is_ascii_alphanumeric() {
            words.push(std::mem::take(&mut word));
            if is_spelled(before, byte, after, spell) {
                words.push(punctuation(byte).into());
            }
            continue;
        }
        if byte.is_ascii_uppercase() && starts_word(&before[index - word.len()..], after) {
            words.push(std::mem::take(&mut word));
        }
        word.push(byte.to_ascii_lowercase().into());
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    if words.is_empty() {
        words.push("empty".into());
    }
    words
}

/// Whether a capital that follows `word` starts the next one: `perPage`, `HTMLBody`, not `IDs`.
fn starts_word(word: &[u8], after: &[u8]) -> bool {
    let lower = |index: usize| after.get(index).is_some_and(u8::is_ascii_lowercase);
    let plural = after.first() == Some(&b's') && !lower(1);
    match word.iter().rfind(|byte| byte.is_ascii_alphabetic()) {
        Some(last) => last.is_ascii_lowercase() || (lower(0) && !plural),
        None => false,
    }
}

fn is_spelled(before: &[u8], byte: u8, after: &[u8], spell: Spell) -> bool {
    let leads = !before.last().is_some_and(u8::is_ascii_alphanumeric);
    let next = after.first();
    match (spell, byte) {
        (Spell::All, _) => true,
        (Spell::Signs, b'+' | b'-') => leads && next.is_some_and(u8::is_ascii_digit),
        (Spell::Signs, _) => false,
        (Spell::Symbols, b'-') => next.is_none_or(|next| leads && next.is_ascii_alphanumeric()),
        (Spell::Symbols, b'.') => before.is_empty(),
        (Spell::Symbols, _) => b"+*<>=!#%&@$~^|?".contains(&byte),
    }
}

fn operator(text: &str) -> Option<&'static str> {
    Some(match text {
        "<" => "less than",
        "<=" => "less than or equal",
        ">" => "greater than",
        ">=" => "greater than or equal",
        "!=" => "not equal",
        _ => return None,
    })
}

fn punctuation(byte: u8) -> &'static str {
    match byte {
        b' ' => "space",
        b'\t' => "tab",
        b'\n' => "newline",
        b'\r' => "return",
        b'!' => "bang",
        b'"' => "quote",
        b'#' => "hash",
        b'$' => "dollar",
        b'%' => "percent",
        b'&' => "and",
        b'\'' => "apostrophe",
        b'(' | b')' => "paren",
        b'*' => "star",
        b'+' => "plus",
        b',' => "comma",
        b'-' => "minus",
        b'.' => "dot",
        b'/' => "slash",
        b':' => "colon",
        b';' => "semicolon",
        b'<' => "less",
        b'=' => "equal",
        b'>' => "greater",
        b'?' => "question",
        b'@' => "at",
        b'[' | b']' => "bracket",
        b'\\' => "backslash",
        b'^' => "caret",
        b'_' => "underscore",
        b'`' => "backtick",
        b'{' | b'}' => "brace",
        b'|' => "pipe",
        b'~' => "tilde",
        _ => "control",
    }
}

/// A word for how `wire` uses capitals, unless its punctuation already sets it apart.
pub(super) fn case_word(wire: &str) -> Option<&'static str> {
    let starts_upper = wire.chars().find(|c| c.is_alphabetic());
    let starts_upper = starts_upper.is_some_and(char::is_uppercase);
    let has_upper = wire.chars().any(char::is_uppercase);
    match (has_upper, wire.chars().any(char::is_lowercase)) {
        (true, false) => Some("upper"),
        (true, true) if starts_upper => Some("pascal"),
        (true, true) => Some("camel"),
        (false, _) => wire.chars().all(char::is_alphanumeric).then_some("lower"),
    }
}
