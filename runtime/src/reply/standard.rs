//! Rewrites a result that departs from the protocol, so that all who read it find its parts.
//!
//! It works on the text, so every digit and unknown key stays as it was sent.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// The protocol's keys, as a server that dumps its own structs spells them.
#[rustfmt::skip]
const SNAKE_CASE: &[&str] = &[
    "cache_scope", "created_at", "destructive_hint", "elicitation_id", "has_more",
    "idempotent_hint", "include_context", "input_requests", "input_schema", "is_error",
    "last_modified", "last_updated_at", "list_changed", "max_tokens", "mime_type",
    "model_preferences", "next_cursor", "open_world_hint", "output_schema", "poll_interval",
    "poll_interval_ms", "progress_token", "protocol_version", "read_only_hint", "request_id",
    "request_state", "requested_schema", "resource_templates", "result_type", "server_info",
    "status_message", "stop_sequences", "structured_content", "supported_versions",
    "system_prompt", "task_id", "task_support", "tool_choice", "ttl_ms",
    "uri_template", "website_url",
];

/// The keys under which the protocol's own objects are. Under any other is a server's data.
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "annotations", "capabilities", "completion", "content", "contents", "execution", "icons",
    "messages", "params", "prompts", "resource", "resourceTemplates", "resources", "serverInfo",
    "task", "tasks", "tools",
];

/// No object of the protocol's is deeper.
const MAX_DEPTH: usize = 8;

/// The keys of a tool's result that hold none of its output.
#[rustfmt::skip]
const NOT_OUTPUT: &[&str] = &[
    "_meta", "cacheScope", "content", "isError", "resultType", "structuredContent", "ttlMs",
];

/// A message's `result` or `params` with the protocol's keys in camel case, if any was not.
pub(crate) fn with_camel_case(json: &str) -> Option<String> {
    let is_key = |text: &str| text.len() < 20 && text.contains('_') && SNAKE_CASE.contains(&text);
    json.split('"')
        .any(is_key)
        .then(|| respelled(json, MAX_DEPTH))?
}

fn respelled(json: &str, levels: usize) -> Option<String> {
    let levels = levels.checked_sub(1)?;
    let mut has_changed = false;
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
        let items = Vec::from_iter(items.into_iter().map(|item| {
            let changed = respelled(item.get(), levels);
            has_changed |= changed.is_some();
            changed.map_or(Cow::from(item.get()), Cow::from)
        }));
        return has_changed.then(|| format!("[{}]", items.join(",")));
    }
    let mut object = Object::parse(json)?;
    for snake in SNAKE_CASE {
        let Some(value) = object.take(snake) else {
            continue;
        };
        let mut words = snake.split('_');
        let mut camel = words.next().unwrap_or_default().to_owned();
        camel.extend(words.map(|word| word[..1].to_uppercase() + &word[1..]));
        // An SDK may add its default beside the key that it did not know.
        if matches!(object.get(&camel), None | Some("null" | "false")) {
            object.set(&camel, value);
        }
        has_changed = true;
    }
    for (key, value) in &mut object.0 {
        if CONTAINERS.contains(&key.as_str())
            && let Some(changed) = respelled(value, levels)
        {
            (*value, has_changed) = (changed.into(), true);
        }
    }
    has_changed.then(|| object.to_string())
}

/// A tool's result that has no content, with content made of what it has instead.
pub(super) fn with_content(json: &str) -> Option<String> {
    let mut result = Object::parse(json)?;
    if let Some(respelled) = from_pascal_case(&result) {
        return Some(respelled);
    }
    // Revision 2025-11-25 marks a task that has only begun in no other way.
    let task = result.get("task").and_then(Object::parse);
    if task.is_some_and(|task| task.get("taskId").is_some()) {
        return None;
    }
    let output = result
        .take("toolResult")
        .or_else(|| result.take("tool_result"));
    let output = output.filter(|it| it != "null").or_else(|| {
        let own = result.0.iter().filter(|it| !NOT_OUTPUT.contains(&&*it.0));
        let own = Object(own.cloned().collect());
        (!own.0.is_empty()).then(|| own.to_string().into())
    })?;
    let has_blocks = |it: &Object<'_>| it.get("content").is_some_and(|it| it.starts_with('['));
    if let Some(inner) = Object::parse(&output).filter(has_blocks) {
        for (key, value) in inner.0 {
            result.set(&key, value.into_owned().into());
        }
        return Some(result.to_string());
    }
    let text = match output.starts_with('"') {
        true => output.to_string(),
        false => {
            result.set("structuredContent", output.clone());
            Value::from(output).to_string()
        }
    };
    result.set(
        "content",
        format!(r#"[{{"type":"text","text":{text}}}]"#).into(),
    );
    Some(result.to_string())
}

/// A result as .NET writes a class by default, with `Content` and `IsError`.
fn from_pascal_case(result: &Object<'_>) -> Option<String> {
    let blocks: Vec<&RawValue> = serde_json::from_str(result.get("Content")?).ok()?;
    let block = |json: &RawValue| {
        let block = Object::parse(json.get())?.with_small_initials();
        let has_body = ["text", "data", "uri", "resource"].map(|key| block.get(key).is_some());
        (block.get("type").is_some() && has_body.contains(&true)).then(|| block.to_string())
    };
    let blocks: Vec<String> = blocks.into_iter().map(block).collect::<Option<_>>()?;
    // Without either, it may be a server's own object that has such a key.
    result
        .get("IsError")
        .or(blocks.first().map(String::as_str))?;
    let mut result = Object(result.0.clone()).with_small_initials();
    result.set("content", format!("[{}]", blocks.join(",")).into());
    Some(result.to_string())
}

/// The result with `key` set to the JSON `value`.
pub(super) fn with_member(json: &str, key: &str, value: &str) -> Option<String> {
    let mut result = Object::parse(json)?;
    result.set(key, value.into());
    Some(result.to_string())
}

/// An object whose values are still JSON text.
struct Object<'a>(Vec<(String, Cow<'a, str>)>);

impl<'a> Object<'a> {
    fn parse(json: &'a str) -> Option<Self> {
        let mut reader = serde_json::Deserializer::from_str(json);
        reader.deserialize_map(Self(Vec::new())).ok()
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|it| it.0 == key).map(|it| &*it.1)
    }

    fn with_small_initials(mut self) -> Self {
        let initials = self.0.iter_mut().filter_map(|(key, _)| key.get_mut(..1));
        initials.for_each(str::make_ascii_lowercase);
        self
    }

    fn take(&mut self, key: &str) -> Option<Cow<'a, str>> {
        let index = self.0.iter().position(|it| it.0 == key)?;
        Some(self.0.remove(index).1)
    }

    fn set(&mut self, key: &str, value: Cow<'a, str>) {
        match self.0.iter_mut().find(|it| it.0 == key) {
            Some(member) => member.1 = value,
            None => self.0.push((key.to_owned(), value)),
        }
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = members.next_entry::<String, &RawValue>()? {
            self.0.push((key, value.get().into()));
        }
        Ok(self)
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("{")?;
        for (index, (key, value)) in self.0.iter().enumerate() {
            let comma = if index == 0 { "" } else { "," };
            write!(f, "{comma}{}:{value}", Value::from(key.as_str()))?;
        }
        f.write_str("}")
    }
}
