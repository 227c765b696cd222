//! Works out a `results` entry from a tool's replies, or says why none would be safe.
//!
//! The server's own text is what all replies share. A slot stands where they differ, where one
//! repeats an argument, and where a word looks like data. In doubt nothing is proposed.

mod block;
mod fields;
mod form;
mod list;
mod table;

use mcp_bindgen_manifest::text::Entry;
use serde_json::{Map, Value};

use super::tokens::{Argument, Line, is_number};
use super::words::{gives_content, gives_list, is_among};
use form::{Form, Kind};
use list::Text;

/// A longer line is a document, and the work on a line grows faster than its length.
const LONGEST_LINE: usize = 2000;

/// A sentence with more of the server's words than this is prose.
const MOST_WORDS: usize = 24;

/// The text of one reply.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Example {
    pub(super) text: String,
    pub(super) arguments: Vec<Argument>,
    /// It came as several text blocks, each of one line.
    pub(super) is_in_blocks: bool,
}

/// Why a tool gets no template.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Refusal {
    /// The replies are one sentence that never changes.
    NoValues,
    /// The text may be a user's own, and nothing shows that the server laid it out.
    Content,
    NoLayout,
}

/// The entry that reads every one of `examples`. `nothings` say that there was nothing to list.
pub(super) fn infer(
    tool: &str,
    input_schema: &Value,
    examples: &[Example],
    nothings: &[Example],
) -> Result<Entry, Refusal> {
    let (blank, examples): (Vec<_>, Vec<_>) =
        examples.iter().partition(|it| it.text.trim().is_empty());
    let is_long = |it: &&Example| it.text.lines().any(|line| line.len() > LONGEST_LINE);
    if examples.is_empty() {
        return Err(Refusal::NoValues);
    } else if examples.iter().any(is_long) {
        return Err(Refusal::NoLayout);
    }
    let texts = Vec::from_iter(examples.iter().map(|it| text(it)));
    if gives_content(tool) && !is_framed(&texts) {
        return Err(Refusal::Content);
    }
    let mut entry = Map::new();
    let can_be_empty = !blank.is_empty() || !nothings.is_empty();
    let mut lengths = Vec::new();
    if let Some(list) = list::of(tool, &texts, can_be_empty) {
        let under = list.under.iter().map(Form::without_fields);
        let empty = list.empty.iter().map(Form::without_fields);
        set(&mut entry, "under", under);
        set(
            &mut entry,
            "each",
            fields::templates(&list.each, input_schema),
        );
        set(&mut entry, "empty", empty.chain(empty_templates(nothings)));
        lengths = list.lengths;
    } else if blank.is_empty() && !(gives_list(tool) && texts.iter().any(|it| it.plain.len() > 1)) {
        set(
            &mut entry,
            "text",
            fields::templates(&record(&texts)?, input_schema),
        );
    }
    // The engine has the last word, on each reply and on how many records it has.
    let entry = Entry::from_json(&entry.into()).or(Err(Refusal::NoLayout))?;
    let reads = |(at, example): (usize, &&Example)| {
        let json = entry.reading()?.read(&example.text).ok()?;
        let value: Value = serde_json::from_str(&json).ok()?;
        Some(value.as_array().map(Vec::len) == lengths.get(at).copied())
    };
    match examples
        .iter()
        .enumerate()
        .all(|it| reads(it) == Some(true))
    {
        true => Ok(entry),
        false => Err(Refusal::NoLayout),
    }
}

/// Whether `entry` reads `text` and alters no value, as `:i64` does `007`, and `:f64` a long integer.
pub(super) fn reads_exactly(entry: &Entry, text: &str) -> bool {
    let Some(reading) = entry.reading().filter(|it| it.has_template()) else {
        return true;
    };
    let as_printed = || {
        let source = entry.to_json().to_string();
        let source = source.replace(":i64}", "}").replace(":f64}", "}");
        let plain = Entry::from_json(&serde_json::from_str(&source).ok()?).ok()?;
        serde_json::from_str::<Value>(&plain.reading()?.read(text).ok()?).ok()
    };
    let (schema, records) = match (reading.schema(), as_printed().unwrap_or_default()) {
        (list, Value::Array(records)) => (list["items"].clone(), records),
        (schema, record) => (schema, vec![record]),
    };
    let is_kept = |(name, value): (&String, &Value)| {
        let value = value.as_str().filter(|it| it.parse::<f64>().is_ok());
        value.is_none_or(|value| match schema["properties"][name]["type"].as_str() {
            Some("integer") => is_number(value),
            Some("number") => is_number(value) && fields::fits_float(value),
            _ => true,
        })
    };
    let mut fields = records.iter().filter_map(Value::as_object).flatten();
    reading.read(text).is_ok() && fields.all(is_kept)
}

/// The entry for a tool whose other replies are lists that describe themselves.
pub(super) fn only_empty(known: &Entry, nothings: &[Example]) -> Option<Entry> {
    let (known, mut entry) = (known.to_json(), Map::new());
    let known = known["empty"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([&known["empty"]]);
    let known = known.filter_map(Value::as_str).map(str::to_owned);
    set(&mut entry, "empty", known.chain(empty_templates(nothings)));
    Entry::from_json(&entry.into()).ok()
}

fn empty_templates(nothings: &[Example]) -> impl Iterator<Item = String> {
    nothings.iter().filter_map(|it| {
        let line = Line::of_words(it.text.trim(), &it.arguments);
        Some(Form::of(&[&line], Kind::Sentence)?.without_fields())
    })
}

fn set(entry: &mut Map<String, Value>, key: &str, templates: impl IntoIterator<Item = String>) {
    let mut distinct = Vec::new();
    for template in templates.into_iter().map(Value::from) {
        if !distinct.contains(&template) {
            distinct.push(template);
        }
    }
    match distinct.len() {
        0 => None,
        1 => entry.insert(key.into(), distinct.remove(0)),
        _ => entry.insert(key.into(), distinct.into()),
    };
}

fn text(example: &Example) -> Text<'_> {
    let lines = example
        .text
        .trim_start_matches('\u{feff}')
        .trim_end()
        .lines();
    let lines = lines.skip_while(|line| line.trim().is_empty());
    Text {
        echoing: (lines.clone().map(|it| Line::new(it, &example.arguments))).collect(),
        plain: lines.map(|it| Line::new(it, &[])).collect(),
        is_in_blocks: example.is_in_blocks,
    }
}

/// Whether the server shows in the first line: it repeats an argument in every reply, or it is a
/// sentence with the same start in several.
fn is_framed(texts: &[Text<'_>]) -> bool {
    let firsts = Vec::from_iter(texts.iter().filter_map(|text| text.echoing.first()));
    let echoes =
        |line: &&Line<'_>| line.words().len() > 1 && line.tokens.iter().any(|it| it.is_argument());
    let start = |line: &Line<'_>| Vec::from_iter(line.words().into_iter().take(2));
    let is_alike = |line: &&Line<'_>| start(line).len() == 2 && start(line) == start(firsts[0]);
    let varies = firsts.iter().any(|line| line.text != firsts[0].text);
    firsts.iter().all(echoes) || (varies && firsts.iter().all(is_alike))
}

/// The forms of replies that are one record each.
fn record<'a>(texts: &[Text<'a>]) -> Result<Vec<Form<'a>>, Refusal> {
    let blocks = Vec::from_iter(texts.iter().map(|text| &text.echoing[..]));
    let forms = match blocks.iter().all(|block| block.len() == 1) {
        true => sentences(&Vec::from_iter(blocks.iter().map(|block| &block[0]))),
        false => block::forms(&blocks, Kind::Sentence),
    };
    let forms = forms.ok_or(Refusal::NoLayout)?;
    let has_field = |form: &Form<'_>| form.slots().any(|slot| slot.name.as_deref() != Some("_"));
    match forms.iter().any(has_field) {
        true => Ok(forms),
        false => Err(Refusal::NoValues),
    }
}

/// A sentence that is unlike the others may be a failure in words that are not known as one, and a
/// template would then read it as data. So all must be variants of one.
fn sentences<'a>(lines: &[&Line<'a>]) -> Option<Vec<Form<'a>>> {
    let shared = Form::of(lines, Kind::Sentence)?.words();
    let denials = "not no never cannot can't isn't wasn't didn't doesn't without";
    let is_variant = |line: &&Line<'_>| {
        let own = line.words();
        let is_own = |word: &&String| !shared.contains(word);
        own.len() <= MOST_WORDS
            && !own
                .iter()
                .filter(is_own)
                .any(|word| is_among(word, denials))
    };
    let fewest = lines.iter().map(|line| line.words().len()).min()?;
    let opens_alike = lines.iter().all(|line| {
        let [own, first] = [line, &lines[0]].map(|line| &line.tokens[0]);
        own.text == first.text || (!own.is_fixed() && !first.is_fixed())
    });
    let is_one = !shared.is_empty() && shared.len() * 2 > fewest && opens_alike;
    (is_one && lines.iter().all(is_variant)).then(|| Form::alternatives(lines, Kind::Sentence))?
}

#[cfg(test)]
mod tests;
