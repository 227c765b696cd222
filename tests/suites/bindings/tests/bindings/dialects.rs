//! Schemas in the dialects that servers write, for the generator and for a validator.

use mcp_bindgen::{Manifest, Tool, Value, json};
use mcp_bindgen_codegen::Declaration;
use mcp_bindgen_manifest::schema::standardize;

fn pasted(kind: &str) -> Value {
    json!({ "$defs": { "X": { "type": kind } }, "$ref": "#/$defs/X" })
}

fn schema() -> Value {
    let mut bundled = pasted("boolean");
    bundled["$id"] = json!("flag.json");
    json!({
        "$id": "https://a.example/tools/t.json",
        "$defs": { "Y": { "type": "string" } },
        "type": "object",
        "properties": {
            "a": pasted("int"),
            "b": pasted("str"),
            "c": bundled,
            "d": { "$ref": "https://a.example/tools/flag.json" },
            "e": { "$id": "e", "$defs": { "Y": { "type": "number" } }, "$ref": "#/$defs/Y" },
            "f": { "type": "str", "x-nullable": true, "required": true },
            "g": { "type": "int", "minimum": 0, "exclusiveMinimum": true },
            "h": { "items": [{ "$ref": "#/$defs/Y" }], "additionalItems": false },
            "i": { "$ref": "elsewhere.json" },
        },
    })
}

#[test]
fn the_generator_types_each_of_them() {
    let tool = Tool::from_json(json!({ "name": "t", "inputSchema": schema() }));
    let manifest = Manifest::new(vec![tool.unwrap()]);
    let guides = Declaration::configured("s", None)
        .describe(&manifest)
        .unwrap();
    let arguments = &guides[0].arguments;
    let types = arguments
        .iter()
        .map(|it| it.rust_type.rsplit("::").next().unwrap());
    assert_eq!(
        Vec::from_iter(types).join(" "),
        "Integer String bool bool Number String Integer (String,) Value"
    );
    assert!(arguments[5].required && arguments[5].nullable);
}

#[test]
fn the_standard_form_admits_the_same_values() {
    let validator = jsonschema::draft202012::new(&standardize(&schema())).unwrap();
    let fitting = json!({
        "a": 1, "b": "", "c": true, "d": true, "e": 0.5, "f": null, "g": 1, "h": [""], "i": [],
    });
    assert!(validator.is_valid(&fitting));
    let misfits =
        json!({ "a": "", "b": 1, "c": 1, "d": 1, "e": "", "f": 1, "g": 0, "h": ["", ""] });
    for (key, misfit) in misfits.as_object().unwrap() {
        let mut arguments = fitting.clone();
        arguments[key] = misfit.clone();
        assert!(!validator.is_valid(&arguments), "{key}");
    }
    assert!(!validator.is_valid(&json!({})));
}
