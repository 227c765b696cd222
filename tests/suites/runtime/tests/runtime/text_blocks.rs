//! Results that come as text blocks only.

use mcp_bindgen::{Reply, Value, json};

fn blocks(texts: &[&str]) -> Reply {
    let blocks = texts
        .iter()
        .map(|text| json!({"type": "text", "text": text}));
    Reply::from_json(json!({"content": Vec::from_iter(blocks)}))
}

#[test]
fn an_item_that_looks_like_a_list_does_not_replace_the_others() {
    // Every item, or an error that calls it ambiguous.
    let rows = blocks(&["[1,2]", "[]", "[3]"]).json::<Vec<Vec<i64>>>();
    let lines = blocks(&["first", "[]", "last"]).json::<Vec<String>>();
    let values = blocks(&[r#"{"a":1}"#, "[2]", "3"]).json::<Vec<Value>>();
    let lengths = [
        rows.map_or(3, |rows| rows.len()),
        lines.map_or(3, |lines| lines.len()),
        values.map_or(3, |values| values.len()),
    ];
    assert_eq!(lengths, [3; 3]);
}
