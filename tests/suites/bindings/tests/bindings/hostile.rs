//! Schemas that would explode, loop or overflow a naive generator.

use mcp_bindgen::{Manifest, Map, Tool, Value, json};
use mcp_bindgen_codegen::Declaration;

/// Less than rustc gives a macro, so that a deep recursion shows here first.
const STACK_BYTES: usize = 4 << 20;

/// Binds `schema` as an argument and as the result, and gives the places that fell back to `Value`.
/// The source must stay in proportion to the schema, which no explosion could.
fn untyped(schema: Value, definitions: impl IntoIterator<Item = (String, Value)>) -> String {
    let definitions: Map<_, _> = definitions.into_iter().collect();
    let root = json!({ "type": "object", "properties": { "x": schema }, "$defs": definitions });
    let tool = Tool::from_json(json!({ "name": "t", "inputSchema": root, "outputSchema": root }));
    let manifest = Manifest::new(vec![tool.unwrap()]);
    let generate = move || {
        let declaration = Declaration::configured("s", None);
        let source = declaration.source(&manifest, "s.json").unwrap();
        let limit = 100_000 + 400 * root.to_string().len();
        assert!(source.len() < limit, "{} bytes", source.len());
        declaration.describe(&manifest).unwrap()[0]
            .untyped
            .join("\n")
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(generate).unwrap().join().unwrap()
}

fn link(index: usize) -> Value {
    json!({ "$ref": format!("#/$defs/D{index}") })
}

/// Definitions of which each is made from a link to the next, and the last is a string.
fn chain(length: usize, make: impl Fn(Value) -> Value) -> Vec<(String, Value)> {
    let definition = |index| match index == length {
        true => json!({ "type": "string" }),
        false => make(link(index + 1)),
    };
    (0..=length)
        .map(|index| (format!("D{index}"), definition(index)))
        .collect()
}

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

#[test]
fn a_cycle_with_no_shape_is_raw_json() {
    for cycle in [
        link(0),
        json!({ "allOf": [link(0)] }),
        json!({ "items": link(0) }),
    ] {
        let places = untyped(link(0), [("D0".into(), cycle)]);
        assert!(places.contains("nothing but itself"), "{places}");
    }
}

#[test]
fn a_definition_that_includes_itself_keeps_its_fields() {
    let cycle = json!({ "allOf": [link(0), object(json!({ "a": { "type": "string" } }))] });
    assert_eq!(untyped(link(0), [("D0".into(), cycle)]), "");
}

#[test]
fn a_fan_out_is_typed_once_for_each_definition() {
    let structs = chain(40, |next| {
        object(json!({ "a": next, "b": next, "c": next }))
    });
    assert_eq!(untyped(link(0), structs), "");
    for keyword in ["anyOf", "allOf"] {
        assert_eq!(
            untyped(link(0), chain(40, |next| json!({ keyword: [next, next] }))),
            ""
        );
    }
}

#[test]
fn a_fan_out_with_no_names_is_cut() {
    let tuples = chain(
        40,
        |next| json!({ "prefixItems": [next, next], "items": false }),
    );
    assert!(untyped(link(0), tuples).contains("too many"));
}

#[test]
fn a_product_of_choices_is_cut() {
    let arm = |name: String| object(json!({ name: { "type": "string" } }));
    for factors in [9, 40] {
        let choice =
            |index| json!({ "anyOf": [arm(format!("a{index}")), arm(format!("b{index}"))] });
        let product = json!({ "allOf": (0..factors).map(choice).collect::<Vec<_>>() });
        assert!(untyped(product, []).contains("too many"), "{factors}");
    }
}

#[test]
fn nesting_past_the_limit_is_cut() {
    let wrappers: [fn(Value) -> Value; 4] = [
        |next| object(json!({ "a": next })),
        |next| json!({ "type": "array", "items": next }),
        |next| json!({ "type": "object", "additionalProperties": next }),
        |next| json!({ "anyOf": [{ "type": "integer" }, { "type": "array", "items": next }] }),
    ];
    for wrapper in wrappers {
        assert!(untyped(link(0), chain(2000, wrapper)).contains("too deeply"));
    }
}

#[test]
fn a_long_chain_of_references_is_followed() {
    assert_eq!(untyped(link(0), chain(5000, |next| next)), "");
}

#[test]
fn keywords_of_the_wrong_type_are_passed_over() {
    let keywords = "type properties required items prefixItems enum const anyOf oneOf allOf not \
        $ref $defs additionalProperties patternProperties description default discriminator \
        minItems maxItems format nullable then dependencies";
    for junk in [
        json!(null),
        json!(-1.5),
        json!("x"),
        json!([]),
        json!([null, 1]),
        json!({ "a": 1 }),
    ] {
        let keywords = keywords.split_whitespace();
        let properties = keywords.map(|key| (key.to_owned(), json!({ key: junk })));
        let places = untyped(object(properties.collect()), []);
        let is_excused = |place: &str| place.contains(".ref") || place.contains(".not");
        assert!(places.lines().all(is_excused), "{junk}: {places}");
    }
}
