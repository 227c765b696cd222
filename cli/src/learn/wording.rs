//! Tells from its wording whether a reply is a failure, or says that there is nothing to list.

use mcp_bindgen_manifest::text::literal;
use serde_json::Value;

use super::tokens::{Argument, Line, Role, Token, is_number};
use super::words::{is_among, is_plural};

/// Only this much of a reply's first line is read.
const LONGEST_SENTENCE: usize = 400;

/// How a failure starts.
const OPENINGS: &[&str] = &[
    "access denied",
    "an error",
    "an exception",
    "an unexpected error",
    "can't",
    "cannot",
    "could not",
    "couldn't",
    "failed to",
    "forbidden",
    "invalid",
    "missing required",
    "no such",
    "not found",
    "permission denied",
    "something went wrong",
    "traceback",
    "unable to",
    "unauthorized",
    "unexpected error",
    "unknown",
    "unsupported",
];

/// What a failure of one sentence says, anywhere.
const PHRASES: &[&str] = &[
    "already exists",
    "cannot be",
    "could not",
    "denied",
    "do not exist",
    "does not exist",
    "doesn't exist",
    "exceeded",
    "failed",
    "is invalid",
    "is required",
    "must be",
    "no such",
    "not a valid",
    "not allowed",
    "not available",
    "not found",
    "not permitted",
    "not supported",
    "out of range",
    "timed out",
];

/// What a reply's wording says of it.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Wording {
    Ordinary,
    /// With patterns for `fails`, the widest first.
    Failure(Vec<String>),
    /// Such as `No matches found`: an empty list if the tool gives lists.
    Nothing(Vec<String>),
}

impl Wording {
    pub(super) fn of(text: &str, arguments: &[Argument]) -> Self {
        let text = text.trim();
        if text.starts_with(['{', '['])
            && let Some(json) = literal(text)
        {
            return of_json(text, &json).map_or(Self::Ordinary, |it| Self::Failure(vec![it]));
        }
        let first = text.lines().next().unwrap_or_default();
        let first = &first[..first
            .char_indices()
            .nth(LONGEST_SENTENCE)
            .map_or(first.len(), |it| it.0)];
        let (line, is_sentence) = (Line::of_words(first, arguments), first == text);
        let whole = pattern(&line, line.tokens.len(), !is_sentence);
        if let Some(end) = failure_opening(&line, text) {
            let mut patterns = vec![pattern(&line, end, true), whole];
            // `Error saving 'a': …` stands for `Error loading 'b': …` too, and `Error rate` does not.
            let activity = line.tokens.get(1).filter(|it| it.text.ends_with("ing"));
            if let Some(activity) = activity.filter(|_| first.contains(": ")) {
                patterns.insert(0, format!("{}*ing *: *", &first[..activity.span.start]));
            }
            return Self::Failure(patterns);
        } else if !is_sentence {
            return Self::Ordinary;
        } else if says_nothing(&line) {
            return Self::Nothing(vec![whole]);
        }
        match failure_phrase(&line) {
            // A code such as `[MISSING]` says it alone.
            Some(_)
                if first.starts_with('[')
                    && line.tokens.get(2).is_some_and(|it| it.text == "]") =>
            {
                Self::Failure(vec![pattern(&line, 3, true), whole])
            }
            Some(end) if line.tokens[0].is_fixed() => {
                Self::Failure(vec![pattern(&line, end, true), whole])
            }
            Some(_) => Self::Failure(vec![whole]),
            None => Self::Ordinary,
        }
    }
}

/// Whether a line is such as `No open issues` or `The folder is empty`.
pub(super) fn says_nothing(line: &Line<'_>) -> bool {
    let words = line.words();
    let is_mass = |word: &String| is_among(word, "data output content history match");
    match words.first().map(String::as_str) {
        Some("no") if words.get(1).is_some_and(|it| it == "such") => false,
        Some("no") => {
            let noun = words[1..].iter().take(3);
            let mut noun = noun.take_while(|it| !is_among(it, "with named for in at exists"));
            noun.any(|word| is_plural(word) || is_mass(word))
        }
        Some("nothing") => true,
        Some("empty") => words.len() <= 3,
        _ => words.windows(2).any(|pair| match &*pair[1] {
            "empty" => is_among(&pair[0], "is are"),
            word => pair[0] == "no" && is_plural(word) && is_among(&words[0], "there found"),
        }),
    }
}

/// How many tokens make up the start of a line that opens as a failure.
fn failure_opening(line: &Line<'_>, text: &str) -> Option<usize> {
    // A heading or a sign may come first. A bracket starts a line of a log.
    let is_ornament = |it: &&Token<'_>| it.role == Role::Mark && !"[-'\"".contains(it.text);
    let start = line.tokens.iter().take_while(is_ornament).count();
    let tokens = &line.tokens[start..];
    let words = tokens.iter().take_while(|it| it.is_word()).count();
    let after = tokens[words..].iter().find(|it| it.text != "*");
    let has_colon = after.is_some_and(|it| it.text == ":");
    let opens = match &tokens[..words] {
        _ if line.text.starts_with(['❌', '✗', '✘']) => true,
        [] => false,
        // `Database error:`, `ValueError:`, `Query failed:`, and a system's code such as `ENOENT:`.
        [.., last] if has_colon && words <= 4 && is_failure_label(last.text) => true,
        [first, rest @ ..] if is_among(first.text, "error err failed exception") => {
            let verbs = "to while in during occurred when from at on with code";
            (rest.first()).is_none_or(|it| it.text.ends_with("ing") || is_among(it.text, verbs))
        }
        // A heading such as `Invalid links:` has a list under it.
        _ if text.len() > line.text.len() && line.text.ends_with("s:") => false,
        _ => OPENINGS.iter().any(|it| starts_with_phrase(tokens, it)),
    };
    opens.then_some(start + words + usize::from(tokens.get(words).is_some_and(|it| it.text == ":")))
}

fn is_failure_label(word: &str) -> bool {
    let is_code = word.starts_with("ENO") || is_among(word, "eacces eperm eexist eisdir einval");
    let is_class = word.ends_with("Error") || word.ends_with("Exception");
    is_code || is_class || is_among(word, "error exception failed failure fatal denied")
}

fn starts_with_phrase(tokens: &[Token<'_>], phrase: &str) -> bool {
    let mut tokens = tokens.iter();
    phrase.split(' ').all(|word| {
        (tokens.next()).is_some_and(|it| it.is_word() && it.text.eq_ignore_ascii_case(word))
    })
}

/// How many tokens it is to the end of the phrase that makes a sentence a failure.
fn failure_phrase(line: &Line<'_>) -> Option<usize> {
    let (tokens, words) = (&line.tokens, line.words());
    let confirms = |word: &String| word.starts_with("success");
    let is_done = |first: &Token<'_>| first.is_word() && first.text.ends_with("ed");
    if words.iter().any(confirms) || is_done(tokens.first()?) {
        return None;
    } else if starts_with_phrase(tokens, "no") && words.len() > 2 {
        return Some(tokens.iter().take_while(|it| it.is_word()).count());
    }
    (1..tokens.len()).find_map(|at| {
        let phrase = PHRASES
            .iter()
            .find(|it| starts_with_phrase(&tokens[at..], it))?;
        // `Status: failed` and `2 failed` report on something else.
        let is_report = tokens[at - 1].text == ":" || is_number(tokens[at - 1].text);
        let length = phrase.split(' ').count();
        (length > 1 || !is_report).then_some(at + length)
    })
}

/// The first `length` tokens, with `*` for each value and its quotes.
fn pattern(line: &Line<'_>, length: usize, goes_on: bool) -> String {
    let (mut pattern, mut end) = (String::new(), 0);
    for token in &line.tokens[..length] {
        pattern += &line.text[end..token.span.start];
        pattern += if token.is_fixed() { token.text } else { "*" };
        end = token.span.end;
    }
    if goes_on {
        let is_open = pattern.ends_with(':') || length == 1;
        let has_space = is_open && line.text[end..].starts_with(' ');
        pattern += if has_space { " *" } else { "*" };
    }
    let wider = ["'*'", "\"*\"", "`*`", "**"].iter();
    wider.fold(pattern, |pattern, part| pattern.replace(part, "*"))
}

/// The pattern of an object that only reports a failure, as `{"error": "…"}` does.
fn of_json(text: &str, json: &str) -> Option<String> {
    // This is asked of every reply, and few have any of these words.
    let words = ["rror", "\"success\"", "\"ok\""];
    words.iter().find(|word| json.contains(*word))?;
    let value: Value = serde_json::from_str(json).ok()?;
    let key = failure_key(&value)?;
    let quoted = [format!("\"{key}\""), format!("'{key}'")];
    let start = quoted.iter().filter_map(|it| text.find(it)).min()?;
    let after_key = &text[start + quoted[0].len()..];
    let found = after_key.trim_start_matches(|c: char| c == ':' || c.is_whitespace());
    // Enough of the value to tell it from `null` or `true`, and none of a message.
    let length = match key {
        "status" => "\"error\"".len(),
        "error" | "errors" => 1,
        _ => found.find(|c: char| !c.is_alphabetic())?,
    };
    let marker = text.get(start..text.len() - found.len() + length)?;
    Some(match text[..start].contains(char::is_alphanumeric) {
        true => format!("{}*{marker}*", &text[..1]),
        false => format!("{}{marker}*", &text[..start]),
    })
}

/// The key that says so, if `value` only reports a failure.
pub(super) fn failure_key(value: &Value) -> Option<&str> {
    let object = match value {
        Value::Array(items) if items.len() == 1 => items[0].as_object()?,
        value => value.as_object()?,
    };
    let is_set = |value: &Value| match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Number(number) => number.as_i64() != Some(0),
        Value::Bool(true) => true,
    };
    let has = |key| object.get(key).is_some_and(is_set);
    let has_reason = ["error", "message", "reason"].into_iter().any(has);
    let verdict = object.iter().find(|(key, value)| match key.as_str() {
        "success" | "ok" => **value == false && has_reason,
        "isError" | "is_error" => **value == true,
        "status" => *value == "error" && has_reason && !has("id"),
        _ => false,
    });
    // A record of something else that went wrong, such as a job, has fields of its own.
    let about_failure = "error errors message msg detail details code status type reason hint \
        suggestion traceback error_code error_type status_code";
    let own = |(key, value): &(&String, &Value)| is_set(value) && !is_among(key, about_failure);
    let own = object.iter().filter(own).count();
    let error = object.iter().find(|(key, value)| match key.as_str() {
        "error" => is_set(value) && !value.is_number() && own <= 1 && !has("id"),
        "errors" => is_set(value) && value.is_array() && own == 0,
        _ => false,
    });
    let is_listed_record = value.is_array() && own > 0;
    verdict
        .or(error)
        .map(|it| it.0.as_str())
        .filter(|_| !is_listed_record)
}
