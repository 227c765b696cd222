//! A tool's result as a typed call would see it, for types that are known only at run time.

use mcp_bindgen::__private::dynamic::{self, Scalar, Shape};
use mcp_bindgen::{Content, Manifest, Reply, Tool};
use mcp_bindgen_codegen::{Leaf, OutputForm, OutputType};
use mcp_bindgen_manifest::text::{Reading, Results};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::terminal::Terminal;

/// The type that a tool's `Output` is generated as.
pub(crate) struct Output {
    model: OutputType,
    shape: Shape,
    reading: Option<Reading>,
}

impl Output {
    /// `None` for a tool that has no type.
    pub(crate) fn of(manifest: &Manifest, tool: &Tool, results: &Results) -> Option<Self> {
        let reading = results.reading(tool.name());
        let output = Self::new(&*manifest.result_schema(tool, reading)?);
        let reading = reading.cloned();
        Some(Self { reading, ..output })
    }

    pub(crate) fn new(schema: &Value) -> Self {
        let model = OutputType::new(schema);
        let scalar = |leaf| match leaf {
            Leaf::Text => Scalar::Text,
            Leaf::Any => Scalar::Any,
            Leaf::Other => Scalar::Other,
        };
        let shape = match model.form() {
            OutputForm::One(leaf) => Shape::One(scalar(leaf)),
            OutputForm::List(leaf) => Shape::List(scalar(leaf)),
            OutputForm::Struct(fields) => {
                // serde gives field names as constants, and a command makes few of these.
                let fields = fields.into_iter().map(|name| &*name.to_owned().leak());
                Shape::Struct(Vec::from_iter(fields).leak())
            }
        };
        Self {
            model,
            shape,
            reading: None,
        }
    }

    /// The same as [`find`](Self::find), in the box that its schema may have.
    #[cfg(feature = "gateway")]
    pub(crate) fn find_structured(&self, reply: &Reply) -> Result<String, String> {
        let json = self.find(reply)?;
        Ok(match self.model.is_wrapped() {
            true => format!(r#"{{"result":{json}}}"#),
            false => json,
        })
    }

    /// The JSON text that a typed call would decode, or the message of its `Decode` error.
    pub(crate) fn find(&self, reply: &Reply) -> Result<String, String> {
        let fits = |json: &str| {
            // An integer past 64 bits is judged by its field's type, as a float.
            let value = serde_json::from_str(json).or_else(|_| dynamic::decode(json))?;
            match &self.model.misfits(&value)[..] {
                [] => Ok(()),
                misfits => Err(misfits.join("; ")),
            }
        };
        let Some(reading) = &self.reading else {
            return dynamic::find_output(reply, self.shape, self.model.is_wrapped(), &fits);
        };
        let json = dynamic::read(reply, reading)?;
        if !reading.has_template() {
            fits(&json)
                .map_err(|cause| format!("the list does not fit the output type {cause}"))?;
        }
        Ok(json)
    }
}

/// What is known of a tool's output schema.
#[derive(Clone, Copy)]
pub(crate) enum Schema<'a> {
    Given(&'a Value),
    Absent,
    /// The tool is in no manifest, and the server was not asked.
    Unknown,
}

/// Prints what a typed call would give, with every key and digit as the server sent it.
///
/// Blocks that say more than that are printed too: on stderr if stdout must hold one value.
pub(crate) fn print(reply: &Reply, schema: Schema<'_>, json: bool, terminal: Terminal) {
    let may_declare_a_box = !matches!(schema, Schema::Absent);
    let schema = match schema {
        Schema::Given(schema) => Some(schema),
        Schema::Absent | Schema::Unknown => None,
    };
    let typed = schema.and_then(|schema| {
        let output = Output::new(schema).find(reply);
        let warn = |cause| terminal.warn(format!("a typed call would fail: {cause}"));
        output.map_err(warn).ok()
    });
    let is_one_value = json || typed.is_some();
    let Some(output) = typed.or_else(|| untyped(reply, json, may_declare_a_box)) else {
        if !reply.content().is_empty() {
            terminal.text(&reply.to_string());
        }
        return;
    };
    // With neither, the output is made of all the blocks.
    let has_others = schema.is_some() || reply.structured().is_some();
    for block in other_blocks(reply).filter(|_| has_others) {
        match block {
            Content::Text(text)
            | Content::Resource {
                text: Some(text), ..
            } if !is_one_value => {
                terminal.text(text);
            }
            Content::Link { .. } if !is_one_value => terminal.text(&block.to_string()),
            _ => terminal.aside(&block.to_string()),
        }
    }
    match serde_json::from_str::<String>(&output) {
        Ok(text) if !json => terminal.text(&text),
        _ => terminal.json_text(&output),
    }
}

/// The blocks that are neither the output nor a repetition of it.
fn other_blocks(reply: &Reply) -> impl Iterator<Item = &Content> {
    let structured = reply.structured();
    let only_field = structured
        .and_then(Value::as_object)
        .filter(|it| it.len() == 1);
    let inner = only_field.and_then(|it| it.values().next()).or(structured);
    let repeats = move |index: usize, text: &str| {
        let parsed = serde_json::from_str::<Value>(text).ok();
        // Python's SDK gives each item of a list a block of its own.
        let mut parts = [structured, inner, inner.and_then(|it| it.get(index))]
            .into_iter()
            .flatten();
        structured.is_none()
            || text.is_empty()
            || parts.any(|it| it == text || Some(it) == parsed.as_ref())
    };
    let blocks = reply.content().iter().enumerate();
    blocks.filter_map(move |(index, block)| match block.as_text() {
        Some(text) if repeats(index, text) => None,
        _ => Some(block),
    })
}

/// With no type, text is shown as it is, unless the reader wants JSON.
fn untyped(reply: &Reply, wants_json: bool, may_declare_a_box: bool) -> Option<String> {
    #[derive(Deserialize, Default)]
    struct Parts<'a> {
        #[serde(borrow, rename = "structuredContent")]
        structured: Option<&'a RawValue>,
        #[serde(borrow)]
        content: Option<&'a RawValue>,
    }

    let parts: Parts<'_> = serde_json::from_str(reply.as_json()).unwrap_or_default();
    let text = |part: &RawValue| part.get().to_owned();
    if !wants_json {
        return parts.structured.map(text);
    }
    let has_files = reply
        .content()
        .iter()
        .any(|block| block.as_text().is_none());
    let whole = || match parts.content.filter(|_| has_files) {
        Some(content) => text(content),
        None => Value::from(reply.text()).to_string(),
    };
    Some(dynamic::described(reply, may_declare_a_box).unwrap_or_else(whole))
}
