//! Which output schemas say so little that a learned one takes their place.

use serde_json::Value;

use crate::schema::{
    Alternative, Expander, Focus, Items, Json, Properties, each, entries, other_keys,
};
use crate::{MAX_SCHEMA_DEPTH, Tool};

impl Tool {
    /// True if a learned type applies to its result: it has no output schema, or one that names no
    /// fields, or one that only boxes text, which may hold JSON. A lone `result` is looked through.
    #[doc(hidden)]
    pub fn leaves_output_open(&self) -> bool {
        self.output_schema().is_none_or(|schema| {
            let mut reader = Expander::new(schema, Focus::Types);
            let output = lone_result(&mut reader, schema).unwrap_or(vec![schema]);
            is_open(&mut reader, &output, true, MAX_SCHEMA_DEPTH)
                || is_text_or_list(&mut reader, &output)
                || is_content(&mut reader, &output)
                || self.text_field().is_some()
        })
    }

    /// The one field of its output, if that is a string and not called `result`.
    #[doc(hidden)]
    pub fn text_field(&self) -> Option<&str> {
        let schema = self.output_schema()?;
        let mut reader = Expander::new(schema, Focus::Types);
        let (name, schemas) = lone_field(&mut reader, schema)?;
        let is_text = matches!(&alternatives(&mut reader, &schemas)[..], [only] if is_text(only));
        (is_text && name != "result").then_some(name)
    }

    /// True if `learned` takes the place of its output schema: that is open, and does not say
    /// "list" where an object was learned, or the reverse.
    #[doc(hidden)]
    pub fn is_refined_by(&self, learned: &Value) -> bool {
        let contradicts = |own: &Value| {
            let mut reader = Expander::new(own, Focus::Types);
            let boxed = lone_result(&mut reader, own);
            if let Some(field) = self.text_field() {
                // The field was learned before the server declared it, so it is no box.
                return learned["properties"].get(field).is_some();
            } else if boxed.as_ref().is_some_and(|it| is_content(&mut reader, it)) {
                return false;
            }
            let is_boxed = boxed.is_some();
            let types = [own, learned].map(|schema| only_type(schema, is_boxed));
            matches!(types, [Some(own), Some(learned)] if own != Json::String && own != learned)
        };
        self.leaves_output_open() && !self.output_schema().is_some_and(contradicts)
    }
}

/// What a value that fits all of `schemas` may be, null aside. Empty if that cannot be worked out.
fn alternatives<'a>(reader: &mut Expander<'a>, schemas: &[&'a Value]) -> Vec<Alternative<'a>> {
    let all = reader.conjunction(schemas);
    let mut found = reader.expand(vec![all]).unwrap_or_default();
    found.retain(|it| it.json != Some(Json::Null));
    found
}

/// The schemas of `result`, where that is the only property.
fn lone_result<'a>(reader: &mut Expander<'a>, schema: &'a Value) -> Option<Vec<&'a Value>> {
    let (name, schemas) = lone_field(reader, schema)?;
    (name == "result").then_some(schemas)
}

/// The name and the schemas of an object's only property.
fn lone_field<'a>(
    reader: &mut Expander<'a>,
    schema: &'a Value,
) -> Option<(&'a str, Vec<&'a Value>)> {
    let [only] = <[_; 1]>::try_from(alternatives(reader, &[schema])).ok()?;
    let mut declared = Properties::of(&only.parts).declared.into_iter();
    declared.next().filter(|_| declared.next().is_none())
}

/// Whether it is any string at all.
fn is_text(it: &Alternative<'_>) -> bool {
    it.json == Some(Json::String) && it.listed.is_none() && each(&it.parts, "format").is_empty()
}

/// Whether it is a string, or else bytes or a list of scalars: such a string is often that list, printed.
fn is_text_or_list<'a>(reader: &mut Expander<'a>, schemas: &[&'a Value]) -> bool {
    let found = alternatives(reader, schemas);
    let is_scalar = |it: &Alternative<'_>| !matches!(it.json, Some(Json::Object | Json::Array));
    let names_no_field = |it: &Alternative<'a>| match it.json {
        Some(Json::Array) => {
            let items = alternatives(reader, &Items::of(&it.parts).rest);
            items.iter().all(is_scalar)
        }
        json => json == Some(Json::String),
    };
    found.iter().any(is_text) && found.iter().all(names_no_field)
}

/// Whether it is a list of the protocol's content blocks, as Python's SDK declares for a tool that
/// returns those.
fn is_content<'a>(reader: &mut Expander<'a>, schemas: &[&'a Value]) -> bool {
    let items = match &alternatives(reader, schemas)[..] {
        [list] if list.json == Some(Json::Array) => Items::of(&list.parts).rest,
        _ => return false,
    };
    alternatives(reader, &items).iter().any(|block| {
        let declared = Properties::of(&block.parts).declared;
        let is_tag = |schemas: &Vec<&Value>| schemas.iter().any(|it| it["const"] == "text");
        declared.get("type").is_some_and(is_tag)
            && ["text", "annotations"]
                .iter()
                .all(|key| declared.contains_key(key))
    })
}

/// The one JSON type of an output, which under `is_boxed` is inside its lone `result` if it has one.
fn only_type(schema: &Value, is_boxed: bool) -> Option<Json> {
    let mut reader = Expander::new(schema, Focus::Types);
    let inner = lone_result(&mut reader, schema).filter(|_| is_boxed);
    match alternatives(&mut reader, &inner.unwrap_or(vec![schema])).as_slice() {
        [only] => only.json,
        _ => None,
    }
}

fn is_open<'a>(
    reader: &mut Expander<'a>,
    schemas: &[&'a Value],
    takes_text: bool,
    levels: usize,
) -> bool {
    let Some(levels) = levels.checked_sub(1) else {
        return false;
    };
    let found = alternatives(reader, schemas);
    let says_nothing = |it: &Alternative<'a>| match it.json {
        _ if it.listed.is_some() || !it.unresolved.is_empty() => false,
        None => true,
        Some(Json::String) => takes_text && each(&it.parts, "format").is_empty(),
        Some(Json::Array) => {
            let items = Items::of(&it.parts);
            items.positions.is_empty() && is_open(reader, &items.rest, false, levels)
        }
        Some(Json::Object) => {
            let named = Properties::of(&it.parts);
            named.declared.is_empty()
                && named.conditional.is_empty()
                && entries(&it.parts, "patternProperties").is_empty()
                && is_open(reader, &other_keys(&it.parts), false, levels)
        }
        Some(_) => false,
    };
    !found.is_empty() && found.iter().all(says_nothing)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_schema_that_gives_no_type_is_open() {
        let is_open = |schema: &Value| {
            let boxed = json!({"properties": {"result": schema}, "required": ["result"]});
            let [bare, boxed] = [schema, &boxed].map(|schema| {
                let tool = Tool::from_json(json!({"name": "t", "outputSchema": schema}));
                tool.unwrap().leaves_output_open()
            });
            assert_eq!(bare, boxed, "{schema}");
            bare
        };
        for open in [
            json!({}),
            json!({"type": "object", "properties": {}, "additionalProperties": true}),
            json!({"type": "array", "items": {"type": "object"}}),
            json!({"anyOf": [{"type": "object"}, {"type": "null"}]}),
            json!({"type": ["string", "null"]}),
            json!({"type": "dict"}),
            json!({"type": "str"}),
            json!({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}),
            json!({"type": "array", "items": {"properties": {
                "type": {"const": "text"}, "text": {"type": "string"}, "annotations": {}}}}),
            json!({"allOf": [{"type": "object"}, {"description": "A dict."}]}),
            json!({"$ref": "#/$defs/Any", "$defs": {"Any": {"type": "object"}}}),
        ] {
            assert!(is_open(&open), "{open}");
        }
        for typed in [
            json!({"type": "object", "properties": {"id": {}}}),
            json!({"type": "object", "additionalProperties": {"type": "integer"}}),
            json!({"type": "object", "additionalProperties": false}),
            json!({"type": "array", "items": {"type": "string"}}),
            json!({"type": "string", "enum": ["on"]}),
            json!({"type": "integer"}),
            json!({"type": ["string", "array"], "items": {"properties": {"id": {}}}}),
            json!({"$ref": "#/$defs/Order"}),
            json!({"$ref": "#/$defs/A", "$defs": {"A": {"properties": {"id": {}}}}}),
            json!({"$ref": "#/$defs/A", "$defs": {"A": {"items": {"$ref": "#/$defs/A"}}}}),
        ] {
            assert!(!is_open(&typed), "{typed}");
        }
    }

    #[test]
    fn a_lone_string_is_a_box_unless_it_was_learned_as_a_field() {
        let own = json!({"properties": {"content": {"type": "string"}}});
        let tool = Tool::from_json(json!({"name": "t", "outputSchema": own})).unwrap();
        assert_eq!(tool.text_field(), Some("content"));
        assert!(tool.is_refined_by(&json!({"type": "array"})));
        assert!(!tool.is_refined_by(&json!({"properties": {"content": {"type": "integer"}}})));
    }

    #[test]
    fn a_learned_type_refines_only_a_schema_of_its_json_type_or_a_string() {
        let boxed = |schema: Value| json!({"properties": {"result": schema}});
        let refines = |own: Value, learned: Value| {
            let tool = Tool::from_json(json!({"name": "t", "outputSchema": own}));
            tool.unwrap().is_refined_by(&learned)
        };
        for (own, expected) in [("list", true), ("str", true), ("dict", false)] {
            let (own, list) = (json!({"type": own}), json!({"type": "array"}));
            assert_eq!(refines(own.clone(), list.clone()), expected, "{own}");
            assert_eq!(refines(boxed(own.clone()), boxed(list)), expected, "{own}");
        }
    }
}
