//! A tool in words: its arguments as someone at a shell gives them, its hints and its result.

use mcp_bindgen_manifest::schema::{arms, simplify, simplify_output};
use mcp_bindgen_manifest::text::Results;
use mcp_bindgen_manifest::{Manifest, Tool};
use serde_json::Value;

use crate::terminal::one_line;

/// How many levels of an object's fields are listed.
const LISTED_DEPTH: usize = 3;

pub(crate) struct Argument {
    /// Such as `title`, or `address.zip` for a field of an object.
    pub(crate) key: String,
    /// Such as `integer` or `list of string`.
    pub(crate) kind: String,
    /// For a field, whether its object needs it.
    pub(crate) is_required: bool,
    /// With the default, if there is one.
    pub(crate) description: String,
}

/// The tool's input schema, simplified.
pub(crate) fn schema(tool: &Tool) -> Value {
    simplify(tool.input_schema().unwrap_or(&Value::Bool(true)))
}

/// The arguments of a simplified schema, with the required ones first.
pub(crate) fn arguments(schema: &Value) -> Vec<Argument> {
    let mut arguments = Vec::new();
    add_fields(&mut arguments, schema, "", 1);
    arguments
}

fn add_fields(arguments: &mut Vec<Argument>, object: &Value, prefix: &str, depth: usize) {
    for (name, schema, is_required) in fields(object) {
        let key = format!("{prefix}{name}");
        let description = schema["description"].as_str().map(str::to_owned);
        let default = schema.get("default").map(|it| format!("[default: {it}]"));
        arguments.push(Argument {
            key: key.clone(),
            kind: kind(schema),
            is_required,
            description: Vec::from_iter(description.into_iter().chain(default)).join(" "),
        });
        if let [only] = without_null(schema)[..]
            && depth < LISTED_DEPTH
        {
            add_fields(arguments, only, &format!("{key}."), depth + 1);
        }
    }
}

fn fields(object: &Value) -> Vec<(&String, &Value, bool)> {
    let required = object["required"].as_array().map_or(&[][..], Vec::as_slice);
    let properties = object["properties"].as_object().into_iter().flatten();
    let field = |(name, schema)| (name, schema, required.iter().any(|key| key == name));
    let mut fields = Vec::from_iter(properties.map(field));
    fields.sort_by_key(|&(_, _, is_required)| !is_required);
    fields
}

fn without_null(schema: &Value) -> Vec<&Value> {
    let arms = arms(schema);
    let is_kept = |arm: &&Value| arms.len() == 1 || arm["type"] != "null";
    arms.iter().filter(is_kept).collect()
}

/// What a simplified schema takes, in words.
pub(crate) fn kind(schema: &Value) -> String {
    let mut kinds = Vec::new();
    for arm in without_null(schema) {
        match (arm["enum"].as_array(), arm["type"].as_str()) {
            (Some(listed), _) => kinds.extend(listed.iter().map(Value::to_string)),
            // An object in a list is given as JSON, so its keys are shown.
            (_, Some("array")) => kinds.push(match fields(&arm["items"]).is_empty() {
                true => format!("list of {}", kind(&arm["items"])),
                false => format!("list of {}", outline_at(&arm["items"], 1)),
            }),
            (_, kind) => kinds.push(kind.unwrap_or("any").into()),
        }
    }
    kinds.dedup();
    kinds.join(" or ")
}

/// The [`outline`] of a tool's result, if it has a type.
pub(crate) fn result(manifest: &Manifest, tool: &Tool, results: &Results) -> Option<String> {
    let schema = manifest.result_schema(tool, results.reading(tool.name()))?;
    Some(outline(&schema))
}

/// An output schema on one line, such as `[{ id: integer, note?: string | null }]`.
pub(crate) fn outline(output_schema: &Value) -> String {
    outline_at(&simplify_output(output_schema), 0)
}

fn outline_at(schema: &Value, depth: usize) -> String {
    let inner = |schema| outline_at(schema, depth + 1);
    let field = |(name, schema, is_required): (&String, _, bool)| {
        let mark = if is_required { "" } else { "?" };
        format!("{name}{mark}: {}", inner(schema))
    };
    let arms = arms(schema).iter().map(|arm| {
        let (listed, places) = (arm["enum"].as_array(), arm["prefixItems"].as_array());
        match (listed, places, arm["type"].as_str().unwrap_or("any")) {
            (Some(listed), ..) => Vec::from_iter(listed.iter().map(Value::to_string)).join(" | "),
            (_, Some(all), _) => format!("({})", Vec::from_iter(all.iter().map(inner)).join(", ")),
            (.., "array") => format!("[{}]", outline_at(&arm["items"], depth)),
            (.., "object") if depth >= LISTED_DEPTH => "{ … }".into(),
            (.., "object") => match Vec::from_iter(fields(arm).into_iter().map(field)) {
                none if none.is_empty() => {
                    format!("map of {}", inner(&arm["additionalProperties"]))
                }
                fields => format!("{{ {} }}", fields.join(", ")),
            },
            (.., kind) => kind.into(),
        }
    });
    let mut arms = Vec::from_iter(arms);
    arms.sort_by_key(|arm| arm == "null");
    arms.join(" | ")
}

/// A command line that calls `tool`, with a placeholder for each required argument.
pub(crate) fn example(flags: &[String], server: &str, tool: &str, schema: &Value) -> String {
    let required = fields(schema).into_iter().filter(|field| field.2);
    let pairs = Vec::from_iter(required.map(|(name, _, _)| name.as_str()));
    let mut line = "cargo mcp-bindgen call".to_owned();
    line.extend(flags.iter().map(|flag| format!(" {}", quoted(flag))));
    // A name that the server chose must not be taken for a flag.
    if [server, tool]
        .iter()
        .chain(&pairs)
        .any(|word| word.starts_with('-'))
    {
        line += " --";
    }
    line.extend([server, tool].map(|word| format!(" {}", quoted(word))));
    line.extend(pairs.iter().map(|name| format!(" {}=…", quoted(name))));
    line
}

fn quoted(word: &str) -> String {
    let word = one_line(word);
    let quoted = shlex::try_quote(&word);
    quoted.expect("a printable word has no nul").into_owned()
}

/// What the server says of a tool's behaviour, in words.
pub(crate) fn hints(tool: &Tool) -> Vec<&'static str> {
    let hints = [
        (tool.read_only_hint(), "read-only", "writes"),
        (tool.destructive_hint(), "destructive", "not destructive"),
        (tool.idempotent_hint(), "idempotent", "not idempotent"),
        (tool.open_world_hint(), "open world", "closed world"),
    ];
    let worded = |(hint, yes, no): (Option<bool>, _, _)| Some(if hint? { yes } else { no });
    hints.into_iter().filter_map(worded).collect()
}
