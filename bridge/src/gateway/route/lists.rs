//! A view's lists, as the text that clients get.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mcp_bindgen::{Era, Map, Value, json};

use super::request::List;
use super::source::UI_POINTERS;
use super::view::{Entry, View};
use super::{loops, schemas};

/// The lists whose changes are announced.
pub(crate) const TOPICS: [&str; 3] = ["tools", "resources", "prompts"];

impl View {
    /// The JSON text of a list's entries, and its hash.
    pub(crate) fn list(&self, list: List, era: Era) -> &(String, u64) {
        let is_modern = list == List::Tools && era == Era::Modern;
        self.lists[list as usize][usize::from(is_modern)].get_or_init(|| {
            let entries = match list {
                List::Tools => self.tool_entries(era),
                List::Prompts => self.prompt_entries(),
                List::Resources => self.resource_entries(),
                List::Templates => self.template_entries(),
            };
            let text = Value::from(entries).to_string();
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&text);
            (text, hash)
        })
    }

    /// For each of the [`TOPICS`], a number that changes when the list does.
    pub(crate) fn digests(&self) -> [u64; 3] {
        let hash = |list| self.list(list, Era::Modern).1;
        let resources = hash(List::Resources) ^ hash(List::Templates);
        [hash(List::Tools), resources, hash(List::Prompts)]
    }

    fn tool_entries(&self, era: Era) -> Vec<Value> {
        let entry = |name: &str, entry: &Entry| self.tool_entry(name, entry, era);
        match &self.stand_ins[..] {
            [] => self
                .tools
                .iter()
                .map(|(name, it)| entry(name, it))
                .collect(),
            few => few.iter().map(|it| entry(it.tool.name(), it)).collect(),
        }
    }

    fn tool_entry(&self, name: &str, Entry { tool, source, .. }: &Entry, era: Era) -> Value {
        let mut json = tool.as_json().clone();
        json.shift_remove("execution");
        json.insert("inputSchema".into(), object_schema(tool.input_schema()));
        match tool.output_schema() {
            Some(schema) if schema["type"] == "object" => {
                json["outputSchema"] = object_schema(schema)
            }
            Some(Value::Object(_)) if era == Era::Modern => {}
            _ => _ = json.shift_remove("outputSchema"),
        }
        let mut json = self.entry(json, "name", name);
        let Some(source) = source else { return json };
        for pointer in UI_POINTERS {
            if let Some(Value::String(uri)) = json["_meta"].pointer_mut(pointer) {
                *uri = self.public_uri(source, uri).into_owned();
            }
        }
        // A task is never required here: for a plain call, the runtime sees it through.
        if era == Era::Legacy && source.takes_legacy_task(tool) {
            json["execution"] = json!({ "taskSupport": "optional" });
        }
        json
    }

    fn prompt_entries(&self) -> Vec<Value> {
        let prompts = self.prompts.iter();
        prompts
            .map(|(name, (it, _))| self.entry(it.as_json().clone(), "name", name))
            .collect()
    }

    fn resource_entries(&self) -> Vec<Value> {
        let mut entries = Vec::new();
        for source in &self.sources {
            for resource in source.resources() {
                let uri = self.public_uri(source, resource.uri());
                entries.push(self.entry(resource.as_json().clone(), "uri", &uri));
            }
        }
        entries.extend(schemas::list(self));
        entries
    }

    fn template_entries(&self) -> Vec<Value> {
        let mut entries = Vec::new();
        for source in &self.sources {
            for (template, pattern) in &source.templates {
                let text = self.public_template(source, template.uri_template(), pattern);
                entries.push(self.entry(template.as_json().clone(), "uriTemplate", &text));
            }
        }
        entries.extend(schemas::templates());
        entries
    }

    /// A strict client refuses a whole list for one null key or one entry with no name.
    fn entry(&self, mut entry: Map<String, Value>, key: &str, value: &str) -> Value {
        entry.retain(|_, value| !value.is_null());
        entry.insert(key.to_owned(), value.into());
        entry.entry("name").or_insert_with(|| value.into());
        let mut entry = entry.into();
        loops::mark_listed(&self.options, &mut entry);
        entry
    }
}

fn object_schema(schema: &Value) -> Value {
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.insert("type".into(), "object".into());
    schema.retain(|key, value| match key.as_str() {
        "required" => value.is_array(),
        "properties" => value.is_object(),
        _ => true,
    });
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties
        .into_iter()
        .flat_map(|properties| properties.values_mut())
    {
        match property {
            Value::Object(_) => {}
            Value::Bool(false) => *property = json!({ "not": {} }),
            _ => *property = json!({}),
        }
    }
    schema.into()
}
