//! Tells whether a request is one that was recorded, or one that a stub is for.

use std::collections::HashMap;

use mcp_bindgen_manifest::UriTemplate;
use mcp_bindgen_manifest::recording::around_placeholders;
use serde_json::{Map, Value, json};

use crate::protocol;
use crate::secrets::Secrets;
use crate::typed::write_whole_floats_as_integers;

/// How much of a request an error shows.
const SHOWN_CHARS: usize = 600;

/// The arguments that are left out of a match, by method and name.
pub(super) type Ignored = HashMap<(String, String), Vec<String>>;

/// A request without what is only spelling: the order of keys, `3.0` for `3`, and `_meta`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RequestKey {
    method: String,
    /// The tool, the prompt or the URI.
    name: String,
    /// The arguments of a tool or a prompt, or else the other parameters.
    arguments: Value,
}

impl RequestKey {
    pub(super) fn new(method: &str, params: &Value, ignored: &Ignored) -> Self {
        let mut params = params.as_object().cloned().unwrap_or_default();
        params.remove("_meta");
        let name = protocol::name_key(method).and_then(|key| params.remove(key));
        params.retain(|key, value| key != "arguments" || !(value.is_null() || *value == json!({})));
        let mut arguments = match params.get_mut("arguments").map(Value::take) {
            Some(arguments) if params.len() == 1 => arguments,
            Some(arguments) => {
                params.insert("arguments".into(), arguments);
                params.into()
            }
            None => Value::Object(params),
        };
        let name = name.as_ref().and_then(Value::as_str).unwrap_or_default();
        if let Some(arguments) = arguments.as_object_mut()
            && let Some(ignored) = ignored.get(&(method.to_owned(), name.to_owned()))
        {
            arguments.retain(|key, _| !ignored.contains(key));
        }
        write_whole_floats_as_integers(&mut arguments);
        arguments.sort_all_objects();
        Self {
            method: method.to_owned(),
            name: name.to_owned(),
            arguments,
        }
    }

    /// Whether `sent` is this request, with any text where a secret was masked.
    pub(super) fn masks(&self, sent: &Self) -> bool {
        self.method == sent.method
            && text_masks(&self.name, &sent.name)
            && value_masks(&self.arguments, &sent.arguments)
    }

    /// How much of it is not masked.
    pub(super) fn known_bytes(&self) -> usize {
        around_placeholders(&self.text()).concat().len()
    }

    /// Higher for a request that is more like this one.
    pub(super) fn likeness(&self, other: &Self) -> (bool, bool, u32) {
        let is_same_method = self.method == other.method;
        let share = strsim::sorensen_dice(&shortened(self.text()), &shortened(other.text()));
        let is_same_name = is_same_method && self.name == other.name;
        (is_same_name, is_same_method, (share * 1e9) as u32)
    }

    /// The arguments in which `sent` differs, if it is a request for the same thing.
    pub(super) fn differences<'a>(&'a self, sent: &'a Self, is_masked: bool) -> Vec<&'a str> {
        let is_same = |a: &Value, b: &Value| a == b || (is_masked && value_masks(a, b));
        let (recorded, given) = (&self.arguments, &sent.arguments);
        let keys = |json: &'a Value| json.as_object().into_iter().flat_map(|it| it.keys());
        let added = keys(given).filter(|key| recorded.get(key).is_none());
        let changed = keys(recorded)
            .filter(|key| !(given.get(key)).is_some_and(|it| is_same(&recorded[key], it)));
        match (&self.method, &self.name) == (&sent.method, &sent.name) {
            true => changed.chain(added).map(String::as_str).collect(),
            false => Vec::new(),
        }
    }

    pub(super) fn shown(&self, secrets: &Secrets) -> String {
        let mut text = self.text();
        secrets.mask(&mut text);
        shortened(text)
    }

    fn text(&self) -> String {
        match self.name.as_str() {
            "" => format!("{} {}", self.method, self.arguments),
            name => format!("{} {name} {}", self.method, self.arguments),
        }
    }
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(SHOWN_CHARS) {
        text.replace_range(end.., "…");
    }
    text
}

fn value_masks(recorded: &Value, sent: &Value) -> bool {
    match (recorded, sent) {
        (Value::String(recorded), Value::String(sent)) => text_masks(recorded, sent),
        (Value::String(recorded), Value::Number(_)) => around_placeholders(recorded) == ["", ""],
        (Value::Array(recorded), Value::Array(sent)) => {
            let mut pairs = recorded.iter().zip(sent);
            recorded.len() == sent.len() && pairs.all(|(a, b)| value_masks(a, b))
        }
        (Value::Object(recorded), Value::Object(sent)) => {
            let is_sent = |(key, value): (&String, _)| match sent.get(key) {
                Some(other) => value_masks(value, other),
                None => (sent.iter()).any(|(k, v)| text_masks(key, k) && value_masks(value, v)),
            };
            recorded.len() == sent.len() && recorded.iter().all(is_sent)
        }
        _ => recorded == sent,
    }
}

fn text_masks(recorded: &str, sent: &str) -> bool {
    has_pieces(sent, &around_placeholders(recorded))
}

/// Whether `text` is these pieces in order, with any text between them.
fn has_pieces(text: &str, pieces: &[&str]) -> bool {
    let [first, middle @ .., last] = pieces else {
        return pieces == [text];
    };
    let inside = text
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    let rest = inside.and_then(|inside| {
        middle
            .iter()
            .try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1))
    });
    rest.is_some()
}

/// Whether a call has each of the `wanted` arguments, with the same value.
pub(super) fn has_arguments(sent: &Value, wanted: &Map<String, Value>) -> bool {
    let plain = |value: &Value| {
        let mut value = value.clone();
        write_whole_floats_as_integers(&mut value);
        value
    };
    (wanted.iter()).all(|(key, value)| sent.get(key).map(plain) == Some(plain(value)))
}

/// If the template gives `uri` with these values and any for its other variables: how many bytes
/// of the URI's path that leaves known.
pub(super) fn uri_fits(template: &str, values: &Map<String, Value>, uri: &str) -> Option<usize> {
    const ANY: (&str, &str) = ("\0", "%00");
    let (template, mut values) = (UriTemplate::parse(template)?, values.clone());
    for variable in template.variables().iter().filter(|it| it.is_required) {
        values.entry(variable.name).or_insert(ANY.0.into());
    }
    let wanted = template.expand(&values);
    let [(path, query), (sent_path, sent_query)] =
        [&*wanted, uri].map(|it| it.split_once('?').unwrap_or((it, "")));
    let fits = |wanted: &str, sent: &str| has_pieces(sent, &Vec::from_iter(wanted.split(ANY.1)));
    let is_sent =
        |pair: &str| pair.is_empty() || sent_query.split('&').any(|sent| fits(pair, sent));
    (fits(path, sent_path) && query.split('&').all(is_sent)).then(|| path.replace(ANY.1, "").len())
}
