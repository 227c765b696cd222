use mcp_bindgen_manifest::{Change, Verdict};
use serde_json::{Value, json};

use crate::{changes, lines, manifest};

fn holding(side: &str, x: &Value, required: bool) -> Value {
    let required = if required { json!(["x"]) } else { json!([]) };
    json!({ side: { "type": "object", "properties": { "x": x }, "required": required } })
}

/// The worst verdict when a required member goes from `old` to `new`: `B`, `C`, `W` or `=`.
fn worst(side: &str, old: &Value, new: &Value) -> char {
    match changes(holding(side, old, true), holding(side, new, true))
        .iter()
        .map(Change::verdict)
        .max()
    {
        Some(Verdict::Breaking) => 'B',
        Some(Verdict::Compatible) => 'C',
        Some(_) => 'W',
        None => '=',
    }
}

/// Each row: the verdicts for an input and an output, then for the same change undone.
const TABLE: &str = r#"
BBBB {"type":"string"} | {"type":"integer"}
CBBC {"type":"integer"} | {"type":"number"}
CBBC {"type":"string"} | {"type":["string","null"]}
CBBC {"type":"string"} | {"type":"string","nullable":true}
CBBC {"type":"string"} | {"anyOf":[{"type":"string"},{"type":"integer"}]}
CBBC {"type":"string"} | {}
CCBC {"enum":["a"]} | {"enum":["a","b"]}
BCBC {"enum":["a","b"]} | {"enum":["a","c"]}
CCBC {"type":"string","enum":["a"]} | {"type":"string"}
BCBC {"type":"integer","enum":[1,50]} | {"type":"integer","maximum":10}
BCCC {"type":"integer"} | {"type":"integer","minimum":0}
BCCC {"type":"number","maximum":100} | {"type":"number","maximum":50}
BCCC {"type":"number","minimum":0} | {"type":"number","exclusiveMinimum":0}
BCCC {"type":"string","maxLength":9} | {"type":"string","maxLength":8}
BCCC {"type":"string"} | {"type":"string","minLength":1}
BCCC {"type":"string"} | {"type":"string","pattern":"^a"}
BCBC {"type":"string","pattern":"^b"} | {"type":"string","pattern":"^a"}
BCCC {"type":"string"} | {"type":"string","format":"uri"}
CCCC {"type":"integer"} | {"type":"integer","format":"int64"}
BCCC {"type":"integer","multipleOf":2} | {"type":"integer","multipleOf":4}
BCCC {"type":"array"} | {"type":"array","minItems":1}
BCCC {"type":"array"} | {"type":"array","uniqueItems":true}
BBBB {"items":{"type":"string"}} | {"items":{"type":"integer"}}
BBCB {"prefixItems":[{"type":"string"}]} | {"prefixItems":[{"type":"string"},{"type":"string"}]}
BBBB {"additionalProperties":{"type":"string"}} | {"additionalProperties":{"type":"boolean"}}
BBBB {"patternProperties":{"^a":{"type":"string"}}} | {"patternProperties":{"^a":{"type":"boolean"}}}
CCCC {"properties":{"a":{}}} | {"properties":{"a":{}},"additionalProperties":false}
BCCC {"type":"object"} | {"type":"object","additionalProperties":false}
CCBB {"properties":{"a":{}}} | {"properties":{"a":{},"b":{}}}
BCBB {"properties":{"a":{}}} | {"properties":{"a":{},"b":{}},"required":["b"]}
BCCB {"properties":{"a":{}}} | {"properties":{"a":{}},"required":["a"]}
BCCB {"properties":{"a":{},"b":{}}} | {"properties":{"a":{},"b":{}},"anyOf":[{"required":["a"]},{"required":["b"]}]}
CBBC {"oneOf":[{"properties":{"k":{"const":"a"}}}]} | {"oneOf":[{"properties":{"k":{"const":"b"}}},{"properties":{"k":{"const":"a"}}}]}
CBBC {"items":{"type":"string"}} | {"anyOf":[{"items":{"type":"boolean"}},{"items":{"type":"string"}}]}
BCCC {"type":"string"} | {"type":"string","not":{"const":"a"}}
BCBC {"not":{"enum":["a"]}} | {"not":{"enum":["a","b"]}}
BCCC {"dependentRequired":{"a":["b"]}} | {"dependentRequired":{"a":["c","b"]}}
BBBB {"$ref":"other.json#/a"} | {"$ref":"other.json#/b"}
CCCC {"default":1} | {"default":2}
CCCC {"type":"string"} | {"type":"string","x-mcp-header":"X"}
WWWW {"description":"a"} | {"description":"b","title":"c"}
WWWW {"oneOf":[{"const":1,"title":"a"},{"const":2}]} | {"oneOf":[{"const":1,"title":"b"},{"const":2}]}
==== {"type":["string","null"]} | {"anyOf":[{"type":"null"},{"type":"string"}]}
==== {"type":"string","nullable":true} | {"type":["null","string"]}
==== {"enum":["a","b"]} | {"oneOf":[{"const":"b"},{"const":"a"}]}
==== {"enum":[1],"default":1} | {"const":1.0,"default":1.0}
==== {"type":"integer","minimum":1} | {"type":"integer","exclusiveMinimum":0}
==== {"minimum":0,"exclusiveMinimum":true} | {"exclusiveMinimum":0}
==== {"type":"string"} | {"type":"string","minLength":0}
==== {"items":[{"type":"string"}],"additionalItems":false} | {"prefixItems":[{"type":"string"}],"items":false}
==== {"required":["a","b"],"properties":{"a":{},"b":{}}} | {"allOf":[{"properties":{"b":{}},"required":["b"]},{"properties":{"a":{}},"required":["a"]}]}
==== {"anyOf":[{"items":{"items":{"type":"string"}}},{"items":{"items":{"type":"null"}}}]} | {"anyOf":[{"items":{"items":{"type":"null"}}},{"items":{"items":{"type":"string"}}}]}
"#;

#[test]
fn every_kind_of_change_gets_its_verdict_on_both_sides_and_in_both_directions() {
    for row in TABLE.trim().lines() {
        let (expected, schemas) = row.split_once(' ').unwrap();
        let (old, new) = schemas.split_once(" | ").unwrap();
        let [old, new] = [old, new].map(|text| serde_json::from_str::<Value>(text).unwrap());
        let found = [(&old, &new), (&new, &old)]
            .map(|(a, b)| ["inputSchema", "outputSchema"].map(|side| worst(side, a, b)));
        assert_eq!(String::from_iter(found.concat()), expected, "{row}");
    }
}

#[test]
fn a_renamed_required_argument_is_breaking_and_says_where() {
    let tool = |name: &str| json!({ "inputSchema": { "properties": { name: { "type": "string" } }, "required": [name] } });
    let found = changes(tool("repo"), tool("repository"));
    assert_eq!(
        lines(&found),
        [
            r#"breaking input.repo: argument removed ("string")"#,
            r#"breaking input.repository: required argument added ("string")"#,
        ]
    );
    assert_eq!(
        serde_json::to_value(&found[0]).unwrap(),
        json!({ "tool": "t", "path": "input.repo", "summary": "argument removed", "before": "string", "after": null, "verdict": "breaking" })
    );
}

#[test]
fn null_in_an_optional_output_field_is_compatible() {
    let tool = |types| holding("outputSchema", &json!({ "type": types }), false);
    assert_eq!(
        lines(&changes(
            tool(json!("string")),
            tool(json!(["string", "null"]))
        )),
        [r#"compatible output.x: type widened ("string" -> "string or null")"#]
    );
}

#[test]
fn a_change_inside_a_reordered_tagged_union_is_found_in_its_own_alternative() {
    let arm =
        |tag, kind| json!({ "properties": { "kind": { "const": tag }, "v": { "type": kind } } });
    let tool = |arms| holding("inputSchema", &json!({ "items": { "oneOf": arms } }), true);
    let old = tool([arm("a", "string"), arm("b", "integer")]);
    let new = tool([arm("b", "number"), arm("a", "string")]);
    assert_eq!(
        lines(&changes(old, new)),
        [r#"compatible input.x[].v: type widened ("integer" -> "number")"#]
    );
}

#[test]
fn a_ref_is_the_same_as_its_target_inline() {
    let point = json!({ "description": "A point", "properties": { "x": {}, "y": {} }, "required": ["x", "y"] });
    let inline = json!({ "inputSchema": { "properties": { "a": point, "b": { "not": point } } } });
    for reference in ["#/$defs/a%20b~1c", "#point"] {
        let mut target = point.clone();
        (target["required"], target["$anchor"]) = (json!(["y", "x"]), json!("point"));
        let referring = json!({ "inputSchema": {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "$defs": { "a b/c": target },
            "properties": { "b": { "not": { "$ref": reference } }, "a": { "allOf": [{ "$ref": reference }] } },
        } });
        assert_eq!(changes(inline.clone(), referring.clone()), []);
        assert_eq!(changes(referring, inline.clone()), []);
    }
}

#[test]
fn only_withdrawing_a_promise_makes_a_hint_breaking() {
    let promised = json!({ "annotations": { "readOnlyHint": true, "idempotentHint": true, "openWorldHint": true } });
    let withdrawn = json!({ "annotations": { "readOnlyHint": false } });
    assert_eq!(
        lines(&changes(promised.clone(), withdrawn.clone())),
        [
            "breaking annotations.idempotentHint: withdrawn (true)",
            "compatible annotations.openWorldHint: removed (true)",
            "breaking annotations.readOnlyHint: withdrawn (true -> false)",
        ]
    );
    assert!(!changes(withdrawn, promised).iter().any(Change::is_breaking));
}

#[test]
fn tools_and_output_schemas_may_come_but_not_go() {
    let old = manifest(
        &json!({ "instructions": "a", "tools": [{ "name": "gone" }, { "name": "kept" }] }),
    );
    let new = manifest(
        &json!({ "instructions": "b", "tools": [{ "name": "kept", "outputSchema": {} }, { "name": "new" }] }),
    );
    assert_eq!(
        lines(&old.changes_to(&new)),
        [
            r#"wording instructions: changed ("a" -> "b")"#,
            "breaking tool removed",
            "compatible output: schema added ({})",
            "compatible tool added",
        ]
    );
    assert_eq!(
        lines(&new.tool_changes_to(&old, "kept")),
        ["breaking output: schema removed ({})"]
    );
}

#[test]
fn a_learned_type_is_kept_until_the_server_contradicts_it() {
    let old =
        manifest(&json!({ "tools": [{ "name": "t" }], "learned": { "t": { "type": "array" } } }));
    assert_eq!(
        old.changes_to(&manifest(&json!({ "tools": [{ "name": "t" }] }))),
        []
    );
    for (kind, breaking) in [("array", false), ("object", true)] {
        let live =
            manifest(&json!({ "tools": [{ "name": "t", "outputSchema": { "type": kind } }] }));
        assert_eq!(
            old.changes_to(&live).iter().any(Change::is_breaking),
            breaking
        );
    }
}

#[test]
fn a_line_shows_where_long_texts_differ_and_holds_no_control_character() {
    let tool = |end: &str| json!({ "description": "word ".repeat(100) + end });
    assert_eq!(
        lines(&changes(tool("old"), tool("\u{1b}[2J\u{9b}\u{202e}\n"))),
        [
            r#"wording description: changed (…word word word word old" -> …word word word word \u001b[2J\u{9b}\u{202e}\n")"#
        ]
    );
}
