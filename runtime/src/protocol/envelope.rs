//! The keys that every JSON-RPC message is made of, in either direction.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A message with its parts still as text, but for its result, an `R`, and its parameters, a `P`.
#[derive(Deserialize)]
pub(super) struct Envelope<'a, R, P = &'a RawValue> {
    pub(super) jsonrpc: Option<IgnoredAny>,
    /// A null id is not an absent one: it marks an error about a message that could not be read.
    #[serde(borrow, default, deserialize_with = "present")]
    pub(super) id: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) method: Option<Cow<'a, str>>,
    pub(super) params: Option<P>,
    pub(super) result: Option<R>,
    #[serde(borrow)]
    pub(super) error: Option<&'a RawValue>,
}

fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<&'de RawValue>, D::Error> {
    <&RawValue>::deserialize(value).map(Some)
}

/// The whole number in some JSON text. Servers send ours back as `"7"` and as `7.0` too.
pub(crate) fn integer(json: &str) -> Option<i64> {
    let text = json.trim_matches('"');
    let from_float = || text.parse::<f64>().ok().filter(|it| it.fract() == 0.0);
    text.parse().ok().or_else(|| Some(from_float()? as i64))
}
