//! Takes secrets out of what is recorded, so that a replay can put a variable's value back.
//!
//! Many values are plain words or numbers, such as `notes` or `8080`. Those are left where they are
//! part of a longer word or number, and a word is left where it is a key. JSON stays JSON.

use std::cmp::Reverse;

use mcp_bindgen_manifest::recording::{
    HIDDEN, Placeholder, Variables, is_json, json_escaped, push_escaped, rewrite_tokens, unquoted,
};
use serde_json::Value;

use crate::secrets::{SHORTEST_SECRET, SHORTEST_SUSPECT, spellings};
use crate::server::is_setting;

/// These give a result its structure, and tell nothing of a secret that is spelled the same.
const PROTOCOL_WORDS: [&str; 8] = [
    "assistant",
    "audio",
    "complete",
    "image",
    "resource",
    "resource_link",
    "text",
    "user",
];

/// Letters or digits of this length do not turn up by chance.
pub(super) const SHORTEST_UNIQUE: usize = 12;

/// How many strings deep a secret is found in JSON inside JSON.
const DEEPEST_EMBEDDING: usize = 3;

pub(super) struct Masker<'a>(Vec<Secret<'a>>);

struct Secret<'a> {
    value: &'a str,
    variable: Option<&'a str>,
    /// The value, and what each level of JSON around it makes of it.
    escaped: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Prose,
    /// A key or a file in base64, where a short secret is likelier chance than not.
    Opaque,
}

impl<'a> Masker<'a> {
    pub(super) fn new(variables: &'a Variables, secrets: &'a [String]) -> Self {
        let valued =
            (variables.iter()).filter_map(|(name, value)| Some((value.as_deref()?, &**name)));
        let valued = valued.filter(|(value, _)| value.trim().len() >= SHORTEST_SECRET);
        let (settings, named): (Vec<_>, Vec<_>) = valued.partition(|(_, name)| is_setting(name));
        // A path that starts with a variable, such as `${HOME}/x.db`, can be given back whole.
        let is_of_variable = |secret: &str| {
            let mut rests = named
                .iter()
                .filter_map(|(value, _)| secret.strip_prefix(value));
            rests.any(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
        };
        let hidden = secrets
            .iter()
            .filter(|it| !is_of_variable(it))
            .map(|secret| {
                let setting = settings.iter().find(|(value, _)| value == secret);
                (&**secret, setting.map(|(_, name)| *name))
            });
        let all = named
            .iter()
            .map(|&(value, name)| (value, Some(name)))
            .chain(hidden);
        Self(
            all.map(|(value, variable)| Secret::new(value, variable))
                .collect(),
        )
    }

    /// Says too whether there was a secret. A hidden number becomes a gap that any value matches.
    pub(super) fn params(&self, json: &str) -> (String, bool) {
        self.json(json, &format!("\"{HIDDEN}\""))
    }

    /// A hidden number stays a number, so that the result still decodes.
    pub(super) fn result(&self, json: &str) -> String {
        self.json(json, "0").0
    }

    fn json(&self, json: &str, hidden_number: &str) -> (String, bool) {
        let mut found = false;
        let masked = rewrite_tokens(json, |token, is_key| {
            let Some(text) = unquoted(token) else {
                let placeholder = self.number(token)?;
                found = true;
                return Some(
                    placeholder.map_or(hidden_number.to_owned(), |it| format!("\"{it}\"")),
                );
            };
            let masked = match is_key || is_base64_file(&text) {
                _ if PROTOCOL_WORDS.contains(&&*text) => return None,
                true => self.replace(&text, Place::Opaque, &mut found),
                false => self.text(&text, &mut found),
            };
            (masked != text).then(|| Value::from(masked).to_string())
        });
        (masked, found)
    }

    /// JSON in a text keeps its own escapes, so that the text can be given back exactly.
    pub(super) fn text(&self, text: &str, found: &mut bool) -> String {
        let spans_tokens =
            |it: &Secret<'_>| it.value.contains(['"', ',']) && text.contains(it.value);
        if !is_json(text) || self.0.iter().any(spans_tokens) {
            return self.replace(text, Place::Prose, found);
        }
        rewrite_tokens(text, |token, is_key| match token.starts_with('"') {
            true => {
                let place = if is_key || is_base64_file(token.trim_matches('"')) {
                    Place::Opaque
                } else {
                    Place::Prose
                };
                Some(format!(
                    "\"{}\"",
                    self.replace(&token[1..token.len() - 1], place, found)
                ))
            }
            false => {
                let placeholder = self.number(token)?;
                *found = true;
                Some(placeholder.map_or("0".to_owned(), |it| it.to_string()))
            }
        })
    }

    /// If a number is a secret: its placeholder, if it is a variable's.
    fn number(&self, token: &str) -> Option<Option<Placeholder<'a>>> {
        let secret = self.0.iter().find(|it| it.value == token)?;
        Some(secret.variable.map(Placeholder::of_number))
    }

    fn replace(&self, text: &str, place: Place, found: &mut bool) -> String {
        let mut matches = Vec::new();
        for secret in self
            .0
            .iter()
            .filter(|it| place == Place::Prose || it.stands_out_in(text))
        {
            for spelled in secret.escaped.iter().flat_map(|it| spellings(it, text)) {
                let ranges = text
                    .match_indices(&*spelled)
                    .map(|(at, it)| at..at + it.len());
                let real =
                    ranges.filter(|it| !secret.runs_into(&text[..it.start], &text[it.end..]));
                matches.extend(real.map(|range| (range, secret)));
            }
        }
        matches.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        *found |= !matches.is_empty();

        let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
        for (range, secret) in matches {
            if range.end <= done {
                continue;
            }
            // What is left of a secret that overlaps the last one is hidden.
            let name = secret.variable.filter(|_| range.start >= done);
            let placeholder = name
                .map(|name| Placeholder::of_text(name, secret.value, &text[range.clone()], text));
            push_escaped(&mut masked, &text[done..range.start.max(done)], placeholder);
            masked.extend(placeholder.is_none().then_some(HIDDEN));
            done = range.end;
        }
        push_escaped(&mut masked, &text[done..], None);
        masked
    }
}

impl<'a> Secret<'a> {
    fn new(value: &'a str, variable: Option<&'a str>) -> Self {
        let deeper = |text: &String| Some(json_escaped(text)).filter(|it| it != text);
        let escaped = std::iter::successors(Some(value.to_owned()), deeper);
        Self {
            value,
            variable,
            escaped: escaped.take(DEEPEST_EMBEDDING).collect(),
        }
    }

    fn is_short_run_of(&self, is_member: fn(char) -> bool) -> bool {
        self.value.len() < SHORTEST_UNIQUE && self.value.chars().all(is_member)
    }

    fn stands_out_in(&self, opaque: &str) -> bool {
        let is_word = self.is_short_run_of(|c| c.is_alphabetic() || c == '_');
        !is_word && (self.value.len() >= SHORTEST_SUSPECT || self.value == opaque)
    }

    /// Whether it is a short word or number, and only part of a longer one here.
    fn runs_into(&self, before: &str, after: &str) -> bool {
        let ends_an_escape = matches!(
            before.as_bytes(),
            [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _]
        );
        let kinds: [fn(char) -> bool; 2] = [char::is_alphabetic, char::is_numeric];
        let mut kinds = kinds.into_iter().filter(|&kind| self.is_short_run_of(kind));
        kinds.any(|kind| after.starts_with(kind) || (before.ends_with(kind) && !ends_an_escape))
    }
}

/// A megabyte of it has any four given letters one time in twelve.
fn is_base64_file(text: &str) -> bool {
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    text.len() >= 1024 && text.bytes().all(is_digit)
}

#[cfg(test)]
mod tests {
    use mcp_bindgen_manifest::recording::Record;
    use serde_json::json;
    use serde_json::value::RawValue;

    use super::*;

    const KEY: &str = "k/\"é\"+secret";

    fn variables(pairs: &[(&str, &str)]) -> Variables {
        pairs
            .iter()
            .map(|&(name, value)| (name.into(), Some(value.into())))
            .collect()
    }

    fn usual() -> Variables {
        variables(&[
            ("FORMAT", "text"),
            ("DB", "shop"),
            ("PIN", "8080"),
            ("KEY", KEY),
            ("DEBUG", "true"),
        ])
    }

    fn masked(json: &str) -> String {
        Masker::new(&usual(), &[]).result(json)
    }

    fn filled(masked: &str, variables: &Variables) -> String {
        let result = RawValue::from_string(masked.into()).unwrap();
        let record = Record::new("s", "m", Value::Null, Ok(result));
        record.filled(variables).result().unwrap().get().to_owned()
    }

    #[test]
    fn a_result_keeps_its_structure_and_its_digits() {
        let result = r#"{"type": "text", "shop_id": 18446744073709551617, "shop": [8080, 80801, 1.50],
            "a\\": "the shop, a workshop", "text": "{\"pin\": 8080, \"on\": true, \"k\": \"k/\\\"\\u00e9\\\"+secret\"}"}"#;
        let expected = r#"{"type": "text", "shop_id": 18446744073709551617, "shop": ["${PIN:number}", 80801, 1.50],
            "a\\": "the ${DB}, a workshop", "text": "{\"pin\": ${PIN:number}, \"on\": true, \"k\": \"${KEY:ascii}\"}"}"#;
        assert_eq!(masked(result), expected);
        assert_eq!(filled(expected, &usual()), result);
        let unset = filled(expected, &Variables::new());
        assert!(
            unset.contains("[0, 80801") && unset.contains(r#"{\"pin\": 0,"#),
            "{unset}"
        );
    }

    #[test]
    fn a_secret_is_found_however_it_is_escaped() {
        for (spelling, placeholder) in [
            ("k%2F%22%C3%A9%22%2Bsecret", "${KEY:url}"),
            ("k/%22%c3%a9%22+secret", "${KEY}"),
            (r#"k\/\"\u00e9\"\u002Bsecret"#, "${KEY}"),
            (r#"k/\\\"é\\\"+secret"#, "${KEY:json:json}"),
            (r"a\nshop", r"a\n${DB}"),
        ] {
            let result = json!(format!("é {spelling}!")).to_string();
            assert_eq!(
                masked(&result),
                json!(format!("é {placeholder}!")).to_string()
            );
        }
        let other = json!("k%2F%22%C3%A8%22%2Bsecret").to_string();
        assert_eq!(masked(&other), other);
    }

    #[test]
    fn a_file_is_not_garbled() {
        let result = json!({ "data": "A+shop/A8080".repeat(200) }).to_string();
        assert_eq!(masked(&result), result);
    }

    #[test]
    fn other_secrets_are_hidden_whole() {
        let secrets = ["shop/orders.db", "my-shop-token", "token-and-more"].map(String::from);
        let text = r#""shop/orders.db my-shop-token-and-more""#;
        let (masked, found) = Masker::new(&usual(), &secrets).params(text);
        assert_eq!(
            (&*masked, found),
            (r#""${DB}/orders.db [hidden][hidden]""#, true)
        );
    }

    #[test]
    fn another_value_is_escaped_where_it_lands_in_json() {
        let of = |folder: &str| json!([folder, json!({ "path": folder }).to_string()]).to_string();
        let today = variables(&[("DB", r"C:\Ann's shop")]);
        assert_eq!(filled(&masked(&of("shop")), &today), of(r"C:\Ann's shop"));
    }

    #[test]
    fn the_recorded_values_give_back_any_text_exactly() {
        let variables = variables(&[
            ("DB", "shop"),
            ("PIN", "8080"),
            ("KEY", KEY),
            ("PEM", "line one\nline two"),
        ]);
        let pieces = [
            "$",
            "$",
            "{",
            "}",
            "${DB}",
            "${PIN:number}",
            "$${",
            "DB",
            "shop",
            "8080",
            KEY,
            "line one\nline two",
            " ",
            "\"",
            "\n",
            "é",
            ",",
            "[\"",
            "\"]",
        ];
        let mut random = fastrand::Rng::with_seed(24);
        for _ in 0..3000 {
            let count = random.usize(..7);
            let text = String::from_iter((0..count).map(|_| pieces[random.usize(..pieces.len())]));
            let inner = json!({ &text: [text, 8080] }).to_string();
            let result = json!({ &text: [text, inner, json!([text]).to_string(), json!([inner]).to_string()] }).to_string();
            let masked = Masker::new(&variables, &[]).result(&result);
            assert!(
                !masked.contains("secret") && !masked.contains("line two"),
                "{masked}"
            );
            assert_eq!(filled(&masked, &variables), result, "{masked}");
        }
    }
}
