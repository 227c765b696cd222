use mcp_bindgen::Reply;
use serde_json::{Value, json};

use super::Sample;

fn taught(before: Option<Value>, samples: &[Value]) -> Value {
    let teach = |schema, sample: &Value| {
        let reply = Reply::from_json(json!({ "structuredContent": sample }));
        Some(Sample::of(&reply, false).unwrap().teach(schema))
    };
    samples.iter().fold(before, teach).unwrap()
}

fn text(blocks: &[&str]) -> Option<Sample> {
    let blocks = blocks
        .iter()
        .map(|text| json!({ "type": "text", "text": text }));
    let reply = Reply::from_json(json!({ "content": Vec::from_iter(blocks) }));
    Sample::of(&reply, false).ok()
}

#[test]
fn further_samples_make_fields_optional_nullable_and_wider_in_any_order() {
    let mut samples = [
        json!({ "id": 1, "score": 2, "note": null, "tags": [], "once": true }),
        json!({ "id": 2, "score": 2.5, "note": "n", "tags": ["a"] }),
    ];
    let expected = json!({
        "type": "object",
        "properties": {
            "id": { "type": "integer" },
            "score": { "type": "number" },
            "note": { "type": ["string", "null"] },
            "tags": { "type": "array", "items": { "type": "string" } },
            "once": { "type": "boolean" },
        },
        "required": ["id", "note", "score", "tags"],
    });
    assert_eq!(taught(None, &samples), expected);
    samples.reverse();
    assert_eq!(taught(None, &samples), expected);
}

#[test]
fn a_field_that_was_only_null_has_no_type_yet() {
    assert_eq!(
        taught(None, &[json!({ "a": null })])["properties"]["a"].get("type"),
        None
    );
}

#[test]
fn an_object_keyed_by_data_is_a_map() {
    let map = json!({ "type": "object", "additionalProperties": { "type": "integer" } });
    let keys = [
        "42",
        "ann@example.com",
        "10.0.0.1",
        "2026-01-31",
        "src/main.rs",
        "PROJ-7",
        "U024BE7LH",
        "user_42",
        "deadbeef",
        "cus_NffrFeUfNVxHib",
        "Ann Lee",
        "f47ac10b-58cc-4372-a567-0e02b2c3d479",
        "https://example.com",
        "",
    ];
    for key in keys {
        assert_eq!(taught(None, &[json!({ key: 1 })]), map, "{key}");
        assert_eq!(
            taught(None, &[json!({ key: 1, "plain": 2, "other": 3 })]),
            map,
            "{key}"
        );
    }
    for object in [
        json!({ "u1": 1, "u2": 2 }),
        json!({ "Rust": 1, "Shell": 2 }),
    ] {
        assert_eq!(taught(None, &[object]), map);
    }
    assert_eq!(
        taught(None, &[json!({ "ann": 1 }), json!({ "bob": 2 })]),
        map
    );
    assert_eq!(
        taught(None, &[json!({}), json!({ "7": 2 }), json!({ "bob": 2 })]),
        map
    );
    for people in [
        json!({ "ann": { "age": 1 }, "bob": { "age": 2 } }),
        json!({ "ann": { "login": "ann" } }),
    ] {
        assert!(!taught(None, &[people]).to_string().contains("ann"));
    }
}

#[test]
fn a_record_keeps_its_field_names_but_not_a_stray_id() {
    let fields = [
        "$type",
        "_id",
        "address_1",
        "base64",
        "content-type",
        "htmlURL",
        "ipv4",
        "sha256",
    ];
    let mut record: Value = fields.iter().map(|&name| (name, "x")).collect();
    record["ann@example.com"] = json!(1);
    let schema = taught(None, &[record]);
    assert_eq!(schema["required"], json!(fields));
    assert!(!schema.to_string().contains("ann"));
}

#[test]
fn what_a_person_wrote_stays() {
    let person = json!({ "type": "object", "properties": { "login": { "type": "string" } } });
    let edited = json!({
        "type": "object",
        "description": "Mine",
        "properties": { "state": { "type": "string", "enum": ["open"] }, "any": {}, "+1": { "type": "integer" },
            "by": { "type": "object", "properties": { "author": person, "committer": person } } },
    });
    let sample = json!({ "state": "secret", "any": [1], "+1": 1, "by": { "author": { "login": "a" }, "committer": { "login": "b" } } });
    assert_eq!(taught(Some(edited.clone()), &[sample]), edited);
}

#[test]
fn a_block_for_each_item_is_a_list_however_many_there_are() {
    let (one, two) = (
        || text(&["Found:", r#"{"a":1}"#]).unwrap(),
        || text(&[r#"{"a":1}"#, r#"{"a":2}"#]).unwrap(),
    );
    let list = two().teach(None);
    assert_eq!(list["items"]["required"], json!(["a"]));
    assert_eq!(one().teach(Some(list.clone())), list);
    assert_eq!(two().teach(Some(one().teach(None))), list);
    assert!(text(&["42", "plain words"]).is_none());
}

#[test]
fn the_deepest_reply_gives_a_schema_that_can_be_read_back() {
    let deep = (0..120).fold(json!(1), |inner, _| json!({ "a": inner }));
    let file = json!({ "tools": [], "learned": { "t": taught(None, &[deep]) } }).to_string();
    assert!(mcp_bindgen_manifest::Manifest::from_slice(file.as_bytes()).is_ok());
}

#[test]
fn an_integer_that_a_float_would_round_leaves_its_field_untyped() {
    for ids in [[json!(-1), json!(u64::MAX)], [json!(u64::MAX), json!(-1)]] {
        let schema = taught(None, &ids.map(|id| json!({ "id": id })));
        assert_eq!(schema["properties"]["id"].get("type"), None);
    }
    let edited = json!({ "type": "integer", "format": "uint64" });
    assert_eq!(taught(Some(edited.clone()), &[json!(u64::MAX)]), edited);
}

#[test]
fn an_integer_beside_a_fraction_is_never_rounded() {
    let mut prices = [json!(1), json!(9_007_199_254_740_993_i64), json!(2.5)];
    for _ in 0..prices.len() {
        prices.rotate_left(1);
        let schema = taught(None, &prices.clone().map(|it| json!({ "price": it })));
        assert_eq!(
            schema["properties"]["price"].get("type"),
            None,
            "{prices:?}"
        );
    }
}

#[test]
fn rows_with_other_columns_are_maps_and_rows_with_more_are_records() {
    let rows = |second| taught(None, &[json!([{ "id": 1, "name": "a", "age": 2 }]), second]);
    let map = json!({ "type": "object", "additionalProperties": {} });
    assert_eq!(rows(json!([{ "n": 2 }]))["items"], map);
    assert_eq!(rows(json!([{ "id": 1, "total": 2.5 }]))["items"], map);
    let more = rows(json!([{ "id": 1, "name": "b", "city": "c" }]));
    assert_eq!(more["items"]["required"], json!(["id", "name"]));
}

#[test]
fn keys_that_never_stop_coming_make_a_map_and_no_endless_record() {
    let word = |n: usize| [n / 676, n / 26 % 26, n % 26].map(|it| char::from(b'g' + it as u8 % 20));
    let samples = (0..2000).map(|n| json!({ "total": 1, String::from_iter(word(n)): "x" }));
    let schema = taught(None, &Vec::from_iter(samples));
    assert_eq!(
        schema,
        json!({ "type": "object", "additionalProperties": {} })
    );
}
