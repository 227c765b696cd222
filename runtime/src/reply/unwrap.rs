//! Finds the output in a successful result: in its structured content, or else in its text.
//!
//! The result is first read as it stands. Only if that fails does the search go inside a lone
//! `result`, a lone string, a fence or prose.

use std::cell::Cell;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use super::embedded::{self, Candidate, whole_value};
use super::lenient;
use super::result::Reply;
use super::shape::{Scalar, Shape};
use super::tokens::lone_member;

/// How many boxes and strings around the output are opened.
const MOST_LAYERS: usize = 4;

/// How the wanted value relates to the result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Boxing {
    /// It is the result.
    #[default]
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
    decode_as(boxing, &|search| search.in_structured(json))
}

/// For a reply whose structured content is absent or null.
pub(crate) fn from_text<T: DeserializeOwned>(reply: &Reply, boxing: Boxing) -> Result<T, String> {
    decode_as(boxing, &|search| search.in_text(reply))
}

/// All that is compiled for each output type: the search sees the decoding as a closure.
fn decode_as<T: DeserializeOwned>(
    boxing: Boxing,
    run: &dyn Fn(Search<'_>) -> Result<(), String>,
) -> Result<T, String> {
    let value = Cell::new(None);
    run(Search {
        shape: Shape::of::<T>(),
        boxing,
        decode: &|json| lenient::from_str(json).map(|it| value.set(Some(it))),
        decode_boxed: &|json| {
            lenient::from_str(json).map(|Boxed { result }| value.set(Some(result)))
        },
    })?;
    Ok(value
        .take()
        .expect("a search succeeds only when something has decoded"))
}

/// The JSON text that a typed call would decode, for a type that is known only at run time.
///
/// `fits` stands for the type. Its error, and this function's, says why the output does not fit.
pub fn find_output(
    reply: &Reply,
    shape: Shape,
    is_boxed: bool,
    fits: &dyn Fn(&str) -> Result<(), String>,
) -> Result<String, String> {
    let output = Cell::new(String::new());
    let decode = |json: &str| fits(json).map(|()| output.set(json.to_owned()));
    let search = Search {
        shape,
        boxing: if is_boxed {
            Boxing::Boxed
        } else {
            Boxing::Bare
        },
        decode: &decode,
        decode_boxed: &|json| match serde_json::from_str::<Boxed<&RawValue>>(json) {
            Ok(boxed) => decode(boxed.result.get()),
            Err(_) => Err("at `$`: missing field `result`".into()),
        },
    };
    match reply.structured_json() {
        Some(json) => search.in_structured(json),
        None => search.in_text(reply),
    }?;
    Ok(output.take())
}

/// The one object or list in `text`, whatever its fields.
pub(super) fn json_in(text: &str) -> Result<Option<String>, String> {
    let output = Cell::new(None);
    let decode = |json: &str| match json.starts_with(['{', '[']) {
        true => {
            output.set(Some(json.to_owned()));
            Ok(())
        }
        false => Err(String::new()),
    };
    let search = Search {
        shape: Shape::One(Scalar::Any),
        boxing: Boxing::Json,
        decode: &decode,
        decode_boxed: &decode,
    };
    match search.in_prose(&[text]) {
        Err(Miss::Ambiguous(cause)) => Err(cause),
        Err(Miss::Misfit(cause)) if !cause.is_empty() => {
            Err(cause.trim_start_matches("because ").to_owned())
        }
        _ => Ok(output.take()),
    }
}

/// Decodes JSON text as the output, and keeps the value if it fits.
type Decode<'a> = &'a dyn Fn(&str) -> Result<(), String>;

#[derive(Clone, Copy)]
struct Search<'a> {
    shape: Shape,
    boxing: Boxing,
    decode: Decode<'a>,
    /// Decodes the `result` of an object, in one pass.
    decode_boxed: Decode<'a>,
}

/// Why a step of the search did not give the output.
enum Miss {
    /// It had nothing to try.
    Nothing,
    /// What it found does not fit, at this place and for this reason.
    Misfit(String),
    /// More than one thing could be the output, which ends the search.
    Ambiguous(String),
}

impl Miss {
    /// A later step got further in, so what it says is nearer to the cause.
    fn then(self, next: impl FnOnce() -> Result<(), Self>) -> Result<(), Self> {
        match self {
            Self::Ambiguous(_) => Err(self),
            _ => next().map_err(|later| match later {
                Self::Nothing => self,
                later => later,
            }),
        }
    }
}

impl Search<'_> {
    fn decode(self, json: &str) -> Result<(), Miss> {
        (self.decode)(json).map_err(Miss::Misfit)
    }

    fn in_structured(self, json: &str) -> Result<(), String> {
        let found = if self.boxing.is_boxed() && json.starts_with('{') {
            self.in_box(json)
        } else {
            self.in_json(json, MOST_LAYERS)
        };
        found.map_err(|miss| match miss {
            Miss::Ambiguous(cause) => format!("in the structured content, {cause}"),
            Miss::Misfit(cause) => {
                format!("the structured content does not fit the output type {cause}")
            }
            Miss::Nothing => "the structured content does not fit the output type".into(),
        })
    }

    fn in_box(self, json: &str) -> Result<(), Miss> {
        let Err(cause) = (self.decode_boxed)(json) else {
            return Ok(());
        };
        if self.boxing == Boxing::Either && !self.would_ignore(json) && self.decode(json).is_ok() {
            return Ok(());
        }
        let inside = Miss::Misfit(cause).then(|| match lone_member(json) {
            Some((_, value)) => self.in_string(value, MOST_LAYERS),
            None => Err(Miss::Nothing),
        });
        inside.or_else(|miss| match self.boxing {
            Boxing::Either if matches!(miss, Miss::Misfit(_)) => self.decode(json).or(Err(miss)),
            _ => Err(miss),
        })
    }

    /// Decodes `json`, or else what is inside it.
    fn in_json(self, json: &str, layers: usize) -> Result<(), Miss> {
        if self.would_ignore(json) {
            return self.inside(json, layers).or_else(|miss| match miss {
                Miss::Nothing => self.decode(json),
                Miss::Misfit(_) => self.decode(json).or(Err(miss)),
                Miss::Ambiguous(_) => Err(miss),
            });
        }
        self.decode(json)
            .or_else(|miss| miss.then(|| self.inside(json, layers)))
    }

    /// True if the output is a struct that lacks the object's first key. Were its fields all
    /// optional, it would decode from a box, and be empty.
    fn would_ignore(self, json: &str) -> bool {
        let Shape::Struct(fields) = self.shape else {
            return false;
        };
        let first_key = || {
            let members = json.strip_prefix('{')?.trim_start();
            Some(members.strip_prefix('"')?.split_once('"')?.0)
        };
        first_key().is_some_and(|key| !fields.contains(&key))
    }

    /// Looks in a lone `result`, or in a string that is all that `json` holds.
    fn inside(self, json: &str, layers: usize) -> Result<(), Miss> {
        let layers = layers.checked_sub(1).ok_or(Miss::Nothing)?;
        match lone_member(json) {
            Some((key, _)) if matches!(self.shape, Shape::Struct(own) if own.contains(&&*key)) => {
                Err(Miss::Nothing)
            }
            Some((key, value)) if key == "result" => self.in_json(value, layers),
            Some((_, value)) => self.in_string(value, layers),
            None => self.in_string(json, layers),
        }
    }

    fn in_string(self, json: &str, layers: usize) -> Result<(), Miss> {
        let text: String = serde_json::from_str(json).or(Err(Miss::Nothing))?;
        // Where a server's schema promised a number, the string "3" is its mistake.
        let takes_scalars = matches!(self.boxing, Boxing::Either | Boxing::Json);
        match self.only_candidate(&text)? {
            Some(found) if found.is_list() || found.is_object() || takes_scalars => {
                self.in_json(&found.json, layers)
            }
            _ => Err(Miss::Nothing),
        }
    }

    fn in_text(self, reply: &Reply) -> Result<(), String> {
        let texts: Vec<&str> = reply.texts().collect();
        let found = match texts[..] {
            [text] if self.has_misleading_wrapper(text) => Ok(()),
            _ => self
                .in_blocks(reply, &texts)
                .or_else(|miss| miss.then(|| self.in_prose(&texts))),
        };
        const PREFIX: &str = "the result has no structured content";
        found.map_err(|miss| match miss {
            Miss::Nothing => format!("{PREFIX} and no text"),
            Miss::Ambiguous(cause) => format!("{PREFIX}, and {cause}"),
            Miss::Misfit(cause) => {
                format!("{PREFIX}, and its text does not fit the output type {cause}")
            }
        })
    }

    /// Decodes the output where the text as it stands would decode too, but wrongly: as a struct
    /// with nothing in it, as a list of one string, or as a string where any value would do.
    fn has_misleading_wrapper(self, text: &str) -> bool {
        if self.shape == Shape::One(Scalar::Any) && !is_json(text) {
            return whole_value(text).is_some_and(|json| self.decode(&json).is_ok());
        }
        if !matches!(self.shape, Shape::List(Scalar::Text | Scalar::Any)) {
            let json = text.trim();
            return self.would_ignore(json) && self.inside(json, MOST_LAYERS).is_ok();
        }
        let list = self.only_candidate(text).ok().flatten();
        list.is_some_and(|list| {
            let is_output = list.is_list() && (list.is_set_apart || list.ends_the_text);
            is_output && self.decode(&list.json).is_ok()
        })
    }

    /// Takes each text block as it stands.
    fn in_blocks(self, reply: &Reply, texts: &[&str]) -> Result<(), Miss> {
        let wholes = texts.iter().filter_map(|text| self.whole_output(text));
        let (fitting, misfit) = self.count_fitting(wholes);
        // Some servers write null for "none given", so a null counts only after the JSON text.
        let is_null = reply.structured().is_some();
        let decode = self.decode;
        let decoded = match (fitting, self.shape, texts) {
            // A block that is a list may be one item of many, unless the other is just a heading.
            (1, Shape::List(item), [_, _, more @ ..])
                if (!more.is_empty() || texts.iter().all(|text| is_json(text)))
                    && as_list(texts, item).is_ok_and(|list| decode(&list).is_ok()) =>
            {
                let cause = "the output could be one of its text blocks, or a list of them all";
                return Err(Miss::Ambiguous(cause.into()));
            }
            (1, ..) => return Ok(()),
            (2.., ..) => return Err(ambiguous_blocks(fitting)),
            // An empty list is sent as no blocks at all.
            (_, Shape::List(_), []) if reply.content().is_empty() && !is_null => decode("[]"),
            (_, Shape::List(item), [_, ..]) => as_list(texts, item).and_then(|list| decode(&list)),
            _ if is_null && decode("null").is_ok() => Ok(()),
            (_, _, []) => return Err(Miss::Nothing),
            (_, Shape::One(Scalar::Text), [text]) => decode(&quoted(text)),
            (_, Shape::One(Scalar::Text), _) => return Err(ambiguous_blocks(texts.len())),
            (_, Shape::One(Scalar::Any), [text])
                if self.boxing != Boxing::Json && misfit.is_none() =>
            {
                decode(&quoted(text))
            }
            _ => Err(NOT_JSON.into()),
        };
        decoded.map_err(|cause| Miss::Misfit(misfit.unwrap_or(cause)))
    }

    /// How many decode, and why the first of the others does not.
    fn count_fitting<'a>(self, all: impl Iterator<Item = &'a str>) -> (usize, Option<String>) {
        all.fold((0, None), |(fitting, misfit), json| {
            match (self.decode)(json) {
                Ok(()) => (fitting + 1, misfit),
                Err(cause) => (fitting, misfit.or(Some(cause))),
            }
        })
    }

    /// The JSON that `text` is, if that could be the whole output.
    fn whole_output(self, text: &str) -> Option<&str> {
        let json = text.trim();
        if self.boxing.is_boxed()
            && let Some((key, result)) = lone_member(json)
            && key == "result"
        {
            return Some(result);
        }
        match self.shape {
            // A string arrives as itself: `1.10` and `"quoted"` are its characters.
            Shape::One(Scalar::Text) => None,
            Shape::List(_) if !json.starts_with('[') => None,
            _ => is_json(json).then_some(json),
        }
    }

    /// Takes from each text block the JSON that it holds.
    fn in_prose(self, texts: &[&str]) -> Result<(), Miss> {
        let found = texts.iter().map(|text| self.only_candidate(text));
        let found = found.collect::<Result<Vec<_>, _>>()?;
        let held: Vec<_> = found.iter().flatten().collect();
        let all: Vec<&str> = held.iter().map(|it| &*it.json).collect();
        let is_list = matches!(self.shape, Shape::List(_));
        let as_items = || {
            let list = as_list(&all, Scalar::Other).map_err(Miss::Misfit)?;
            self.decode(&list)
        };
        match held[..] {
            [] => Err(Miss::Nothing),
            [only] => self.in_json(&only.json, MOST_LAYERS).or_else(|miss| {
                // After a heading, a block for each item gives a list of one as a lone object.
                let is_item = is_list && only.is_object() && only.is_set_apart;
                match miss {
                    Miss::Misfit(_) if is_item => as_items().or(Err(miss)),
                    miss => Err(miss),
                }
            }),
            // Prose may come before the items or after them. Among them, it is an item at fault.
            _ if is_list && !held.iter().any(|it| it.is_list()) => {
                let from_first = found.iter().skip_while(|it| it.is_none());
                match from_first.take_while(|it| it.is_some()).count() == all.len() {
                    true => as_items(),
                    false => Err(Miss::Nothing),
                }
            }
            _ if all.len() == texts.len() && texts.iter().all(|text| is_json(text)) => {
                Err(Miss::Nothing)
            }
            _ => Err(ambiguous_blocks(all.len())),
        }
    }

    /// The one JSON value in `text` that is of the output's kind.
    fn only_candidate(self, text: &str) -> Result<Option<Candidate<'_>>, Miss> {
        if self.shape == Shape::One(Scalar::Text) {
            return Ok(None);
        }
        let mut found = embedded::candidates(text);
        // A type that takes anything cannot tell a result from a footnote.
        if self.shape == Shape::One(Scalar::Any) {
            found.retain(Candidate::is_plainly_data);
        }
        let wants_list = match self.shape {
            Shape::List(_) => Some(true),
            Shape::Struct(_) => Some(false),
            Shape::One(_) => None,
        };
        if found.iter().any(|it| Some(it.is_list()) == wants_list) {
            found.retain(|it| Some(it.is_list()) == wants_list || it.is_set_apart);
        }
        // Beside a fence, what stands in the prose is a rival only if it could be the output too.
        if let Some(is_list) = found
            .iter()
            .find(|it| it.is_set_apart)
            .map(Candidate::is_list)
        {
            let is_rival = |it: &Candidate<'_>| {
                it.is_list() == is_list
                    && it.json.len() > "{}".len()
                    && self.decode(&it.json).is_ok()
            };
            found.retain(|it| it.is_set_apart || is_rival(it));
        }
        if let Some(fault) = found.iter().find_map(|it| it.fault.as_ref()) {
            return Err(Miss::Misfit(format!("{NOT_JSON}: {fault}")));
        }
        match found.len() {
            0 | 1 => Ok(found.pop()),
            count => Err(Miss::Ambiguous(format!(
                "a text holds {count} JSON values that could each be the output"
            ))),
        }
    }
}

const NOT_JSON: &str = "because it is not JSON";

fn ambiguous_blocks(blocks: usize) -> Miss {
    Miss::Ambiguous(format!("{blocks} text blocks could each be the output"))
}

/// The JSON list that has one item for each block.
fn as_list(texts: &[&str], item: Scalar) -> Result<String, String> {
    let items = texts.iter().map(|text| match item {
        Scalar::Text => Ok(quoted(text)),
        _ if is_json(text) => Ok((*text).to_owned()),
        _ => match whole_value(text) {
            Some(json) => Ok(json.into()),
            None if item == Scalar::Any => Ok(quoted(text)),
            None => Err(NOT_JSON.to_owned()),
        },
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
