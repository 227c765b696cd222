//! Finds the output in a successful result: in its structured content, or else in its text.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use super::shape::{Scalar, Shape};
use super::{Reply, lenient};

/// How the wanted value relates to the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Boxing {
    /// It is the result.
    Bare,
    /// It is under `result`, as the output schema says.
    Boxed,
    /// The schema boxes it, but the type is the caller's own, and may include the box.
    Either,
    /// It is the result, and the caller expects JSON: prose is no value.
    Json,
}

impl Boxing {
    fn is_boxed(self) -> bool {
        matches!(self, Self::Boxed | Self::Either)
    }
}

#[derive(Deserialize)]
struct Boxed<T> {
    // Without this, serde would read a missing `result` as `None`.
    #[serde(deserialize_with = "T::deserialize", bound = "T: Deserialize<'de>")]
    result: T,
}

pub(crate) fn from_structured<T: DeserializeOwned>(
    json: &str,
    boxing: Boxing,
) -> Result<T, String> {
    let decoded = if boxing.is_boxed() && json.starts_with('{') {
        match lenient::from_str::<Boxed<T>>(json) {
            Ok(boxed) => Ok(boxed.result),
            Err(cause) if boxing == Boxing::Either => lenient::from_str(json).or(Err(cause)),
            Err(cause) => Err(cause),
        }
    } else {
        lenient::from_str(json)
    };
    decoded.map_err(|cause| format!("the structured content does not fit the output type {cause}"))
}

/// For a reply whose structured content is absent or null.
pub(crate) fn from_text<T: DeserializeOwned>(reply: &Reply, boxing: Boxing) -> Result<T, String> {
    let mut value = None;
    // The search is compiled once, not once for each output type.
    search(reply, Shape::of::<T>(), boxing, &mut |json| {
        value = Some(lenient::from_str(json)?);
        Ok(())
    })?;
    Ok(value.expect("a search succeeds only when something has decoded"))
}

/// Decodes JSON text as the output, and keeps the value if it fits.
type Decode<'a> = &'a mut dyn FnMut(&str) -> Result<(), String>;

fn search(reply: &Reply, shape: Shape, boxing: Boxing, decode: Decode<'_>) -> Result<(), String> {
    let texts: Vec<&str> = reply.texts().collect();
    let mut fitting = 0;
    let mut misfit = None;
    for json in texts
        .iter()
        .filter_map(|text| candidate(text, shape, boxing))
    {
        match decode(json) {
            Ok(()) => fitting += 1,
            Err(cause) => misfit = misfit.or(Some(cause)),
        }
    }
    // Some servers write null for "none given", so a null counts only after the JSON text.
    let is_null = reply.structured().is_some();
    let decoded = match (fitting, shape, texts.as_slice()) {
        // A block that is a list may be one item of many, unless the other is just a heading.
        (1, Shape::List(item), [_, _, more @ ..])
            if (!more.is_empty() || texts.iter().all(|text| is_json(text)))
                && as_list(&texts, item).is_ok_and(|list| decode(&list).is_ok()) =>
        {
            return Err(AMBIGUOUS_LIST.into());
        }
        (1, ..) => return Ok(()),
        (2.., ..) => return Err(ambiguous(fitting)),
        // An empty list is sent as no blocks at all.
        (_, Shape::List(_), []) if reply.content().is_empty() && !is_null => decode("[]"),
        (_, Shape::List(item), [_, ..]) => as_list(&texts, item).and_then(|list| decode(&list)),
        _ if is_null && decode("null").is_ok() => Ok(()),
        (_, _, []) => return Err("the result has no structured content and no text".into()),
        (_, Shape::One(Scalar::Text), [text]) => decode(&quoted(text)),
        (_, Shape::One(Scalar::Text), _) => return Err(ambiguous(texts.len())),
        (_, Shape::One(Scalar::Any), [text]) if boxing != Boxing::Json && misfit.is_none() => {
            decode(&quoted(text))
        }
        _ => Err(NOT_JSON.into()),
    };
    decoded.map_err(|cause| {
        let cause = misfit.unwrap_or(cause);
        format!("the result has no structured content, and its text does not fit the output type {cause}")
    })
}

const AMBIGUOUS_LIST: &str = "the result has no structured content, and the output could be one \
                              of its text blocks, or a list of them all";

const NOT_JSON: &str = "because it is not JSON";

fn ambiguous(blocks: usize) -> String {
    format!(
        "the result has no structured content, and {blocks} text blocks could each be the output"
    )
}

/// The JSON in `text` that could be the whole output.
fn candidate(text: &str, shape: Shape, boxing: Boxing) -> Option<&str> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct OnlyResult<'a> {
        #[serde(borrow)]
        result: &'a RawValue,
    }

    let json = text.trim();
    if boxing.is_boxed()
        && json.starts_with('{')
        && let Ok(boxed) = serde_json::from_str::<OnlyResult<'_>>(json)
    {
        return Some(boxed.result.get());
    }
    match shape {
        // A string arrives as itself: `1.10` and `"quoted"` are its characters.
        Shape::One(Scalar::Text) => None,
        Shape::List(_) if !json.starts_with('[') => None,
        _ => is_json(json).then_some(json),
    }
}

/// The JSON list that has one item for each block.
fn as_list(texts: &[&str], item: Scalar) -> Result<String, String> {
    let items = texts.iter().map(|text| match item {
        Scalar::Any | Scalar::Other if is_json(text) => Ok((*text).to_owned()),
        Scalar::Any | Scalar::Text => Ok(quoted(text)),
        Scalar::Other => Err(NOT_JSON.to_owned()),
    });
    let items = items.collect::<Result<Vec<_>, _>>()?;
    Ok(format!("[{}]", items.join(",")))
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
