//! Cuts a line into words and marks, and tells which of them are values.

use std::ops::Range;

use serde_json::Value;

/// More arguments than this are not looked for in a reply.
const MOST_ARGUMENTS: usize = 32;

const LONGEST_ARGUMENT: usize = 1000;

/// A phrase of more words than this is no label.
const MOST_LABEL_WORDS: usize = 4;

/// An argument of a call, as a reply might repeat it.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Argument {
    pub(super) name: String,
    text: String,
    pub(super) is_number: bool,
}

impl Argument {
    /// The strings and numbers in `arguments`, each under the nearest key.
    pub(super) fn all(arguments: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        Self::collect("", arguments, &mut found);
        found
    }

    fn collect(name: &str, value: &Value, found: &mut Vec<Self>) {
        let text = match value {
            Value::Object(members) => {
                return (members.iter()).for_each(|(name, it)| Self::collect(name, it, found));
            }
            Value::Array(items) => {
                return items.iter().for_each(|it| Self::collect(name, it, found));
            }
            Value::String(text) if text.len() <= LONGEST_ARGUMENT => text.trim().to_owned(),
            Value::Number(number) => number.to_string(),
            _ => return,
        };
        if found.len() < MOST_ARGUMENTS && text.contains(char::is_alphanumeric) {
            let (name, is_number) = (name.to_owned(), value.is_number());
            found.push(Self {
                name,
                text,
                is_number,
            });
        }
    }

    /// How many of `tokens` repeat it. A number may be printed another way, as `2.0` for `2`.
    fn length_in(&self, line: &str, tokens: &[Token<'_>]) -> Option<usize> {
        let first = tokens.first()?;
        if self.is_number {
            let is_same = is_number(first.text) && first.text.parse::<f64>() == self.text.parse();
            return is_same.then_some(1);
        }
        let end = first.span.start + self.text.len();
        line[first.span.start..].strip_prefix(&self.text)?;
        let last = tokens.iter().position(|token| token.span.end >= end)?;
        (tokens[last].span.end == end).then_some(last + 1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role<'a> {
    Word,
    Mark,
    /// It looks like data: a number, a path, something quoted, or what follows a label.
    Value,
    Argument(&'a Argument),
}

#[derive(Debug, Clone)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) span: Range<usize>,
    pub(super) role: Role<'a>,
}

impl Token<'_> {
    /// Whether it may be the server's own wording.
    pub(super) fn is_fixed(&self) -> bool {
        matches!(self.role, Role::Word | Role::Mark)
    }

    pub(super) fn is_word(&self) -> bool {
        self.role == Role::Word
    }

    pub(super) fn is_argument(&self) -> bool {
        matches!(self.role, Role::Argument(_))
    }
}

#[derive(Debug, Clone)]
pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token<'a>>,
}

impl<'a> Line<'a> {
    /// With each word a token of its own, unless it is quoted or an argument.
    pub(super) fn of_words(text: &'a str, arguments: &'a [Argument]) -> Self {
        let text = text.trim_end();
        let mut line = Self {
            text,
            tokens: split(text),
        };
        line.join_arguments(arguments);
        line.join_quoted();
        line
    }

    /// The same, and what follows a label is one value.
    pub(super) fn new(text: &'a str, arguments: &'a [Argument]) -> Self {
        let mut line = Self::of_words(text, arguments);
        line.join_labelled();
        line
    }

    pub(super) fn is_blank(&self) -> bool {
        self.tokens.is_empty()
    }

    pub(super) fn indent(&self) -> usize {
        self.tokens.first().map_or(0, |first| first.span.start)
    }

    /// A line such as `---` or `|---|---|`.
    pub(super) fn is_rule(&self) -> bool {
        self.text.trim().chars().count() >= 3 && !self.text.contains(char::is_alphanumeric)
    }

    /// The start of a line such as `- **Due date**: today`, up to its colon.
    pub(super) fn label(&self) -> Option<&'a str> {
        let colon = self.tokens.iter().position(|it| it.text == ":")?;
        let before = &self.tokens[..colon];
        let words = before.iter().filter(|it| it.is_word()).count();
        let is_label =
            before.iter().all(Token::is_fixed) && (1..=MOST_LABEL_WORDS).contains(&words);
        is_label.then(|| &self.text[..self.tokens[colon].span.end])
    }

    /// The lowercase words that may be the server's own.
    pub(super) fn words(&self) -> Vec<String> {
        let words = self.tokens.iter().filter(|it| it.is_word());
        words.map(|it| it.text.to_lowercase()).collect()
    }

    /// The text from the first of these tokens to the last.
    pub(super) fn text_of(&self, tokens: &[Token<'_>]) -> &'a str {
        match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) => &self.text[first.span.start..last.span.end],
            _ => "",
        }
    }

    fn join(&mut self, tokens: Range<usize>, role: Role<'a>) {
        let span = self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end;
        let text = &self.text[span.clone()];
        self.tokens.splice(tokens, [Token { text, span, role }]);
    }

    fn join_arguments(&mut self, arguments: &'a [Argument]) {
        let mut at = 0;
        while at < self.tokens.len() {
            let rest = &self.tokens[at..];
            let is_new = |it| !self.tokens.iter().any(|old| old.role == Role::Argument(it));
            let found = arguments.iter().rev().filter_map(|argument| {
                let length = argument.length_in(self.text, rest)?;
                Some((length, is_new(argument), argument))
            });
            let found = found.max_by_key(|&(length, is_new, _)| (length, is_new));
            // In `Added tag 'tag'`, only the quoted word is the argument.
            let is_quoted_elsewhere = |argument: &Argument| {
                let quotes = ['\'', '"', '`'];
                !self.text[..rest[0].span.start].ends_with(quotes)
                    && rest[0].is_word()
                    && (quotes.iter()).any(|quote| {
                        self.text
                            .contains(&format!("{quote}{}{quote}", argument.text))
                    })
            };
            if let Some((length, _, argument)) = found.filter(|it| !is_quoted_elsewhere(it.2)) {
                self.join(at..at + length, Role::Argument(argument));
            }
            at += 1;
        }
    }

    fn join_quoted(&mut self) {
        let mut at = 0;
        while at < self.tokens.len() {
            let (quote, inside) = (self.tokens[at].text, at + 1);
            let rest = &self.tokens[inside..];
            let length = match quote {
                "'" | "\"" | "`" => rest.iter().position(|it| it.text == quote),
                _ => None,
            };
            at += match length {
                None => 1,
                Some(0) => 2,
                Some(1) if rest[0].is_argument() => 3,
                Some(length) => {
                    self.join(inside..inside + length, Role::Value);
                    3
                }
            };
        }
    }

    fn join_labelled(&mut self) {
        for at in 1.. {
            let Some(mark) = self.tokens.get(at) else {
                return;
            };
            let mut before = self.tokens[..at].iter().rev();
            let is_after_word = before.find(|it| it.text != "*").is_some_and(Token::is_word);
            if !is_after_word || !matches!(mark.text, ":" | "=") {
                continue;
            }
            let bold = self.tokens[at + 1..].iter().take_while(|it| it.text == "*");
            let start = at + 1 + bold.count();
            let rest = &self.tokens[start..];
            let length = match mark.text {
                "=" => usize::from(rest.first().is_some_and(Token::is_word)),
                _ => value_length(&self.tokens[..at], rest),
            };
            let value = &rest[..length];
            let is_whole = match value {
                [] => true,
                [only] => !only.is_fixed(),
                // A number that ends a sentence, or something quoted.
                [number, stop] => !number.is_fixed() && stop.text == ".",
                [open, _, close] => open.role == Role::Mark && open.text == close.text,
                _ => false,
            };
            // An argument shows where a value ends, as in `Saved: NAME (3 bytes)`.
            if !is_whole && !value[0].is_argument() {
                self.join(start..start + length, Role::Value);
            }
        }
    }
}

/// A label's value runs to the next label, or to the end of the line or of the label's brackets.
fn value_length(before: &[Token<'_>], rest: &[Token<'_>]) -> usize {
    let nesting = |token: &Token<'_>| match token.text {
        "(" | "[" => 1,
        ")" | "]" => -1,
        _ => 0,
    };
    let is_in_brackets = before.iter().map(nesting).sum::<i32>() > 0;
    let mut depth = 0;
    let ends = |(at, token): (usize, &Token<'_>)| {
        let next = &rest[at + 1..];
        let words = next.iter().take_while(|it| it.is_word()).count();
        let is_label_next = (1..MOST_LABEL_WORDS).contains(&words)
            && next.get(words).is_some_and(|it| it.text == ":");
        let separates = depth == 0 && matches!(token.text, "," | ";" | "|" | "(");
        depth += nesting(token);
        (separates && is_label_next) || (is_in_brackets && depth < 0)
    };
    rest.iter().enumerate().position(ends).unwrap_or(rest.len())
}

fn split(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let (length, role) = match word_length(&text[start..]) {
            0 => (first.len_utf8(), Role::Mark),
            length => (length, role_of(&text[start..start + length])),
        };
        let span = start..start + length;
        start = span.end;
        if !first.is_whitespace() {
            let text = &text[span.clone()];
            tokens.push(Token { text, span, role });
        }
    }
    tokens
}

/// A word keeps the marks inside it, so that a path, an address or a time stays in one piece.
fn word_length(text: &str) -> usize {
    let scheme = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    if scheme > 0 && text[scheme..].starts_with("://") {
        let ends = |c: char| c.is_whitespace() || "\"'`<>)]".contains(c);
        let address = text.split(ends).next().unwrap_or_default();
        return address.trim_end_matches(['.', ',', ':', ';']).len();
    }
    let is_core = |c: char| c.is_alphanumeric() || "_/\\".contains(c);
    let (mut last, mut variable_end) = (' ', 0);
    for (at, c) in text.char_indices() {
        // A recording has `${NAME}` in place of a variable's value.
        if text[at..].starts_with("${") {
            variable_end = text[at..].find('}').map_or(0, |end| at + end + 1);
        }
        let next = text[at + c.len_utf8()..].chars().next().unwrap_or(' ');
        let belongs = match c {
            '.' => is_core(next) || (next == '.' && text[at..].starts_with("../")),
            '-' | '+' | '@' | '~' => is_core(next),
            '\'' | '’' => last.is_alphabetic() && next.is_alphabetic(),
            ',' => last.is_ascii_digit() && is_digit_group(&text[at + 1..]),
            ':' => (last.is_ascii_digit() && next.is_ascii_digit()) || (at == 1 && next == '\\'),
            c => is_core(c),
        };
        if !belongs && at >= variable_end {
            return at;
        }
        last = c;
    }
    text.len()
}

fn is_digit_group(text: &str) -> bool {
    text.bytes().take_while(u8::is_ascii_digit).count() == 3
}

fn role_of(word: &str) -> Role<'static> {
    let is_data = word.contains(|c: char| c.is_ascii_digit() || "/\\@.$".contains(c));
    match is_data || is_bool(word) {
        true => Role::Value,
        false => Role::Word,
    }
}

pub(super) fn is_bool(text: &str) -> bool {
    text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false")
}

/// As JSON prints one, so `007` is none.
pub(super) fn is_number(text: &str) -> bool {
    text == text.trim() && text.parse::<serde_json::Number>().is_ok()
}
