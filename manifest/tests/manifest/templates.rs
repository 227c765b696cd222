//! Templates: what they read, what they refuse, and what they print.

use fastrand::Rng;
use mcp_bindgen_manifest::text::{Entry, Reading, escape};
use serde_json::{Map, Value, json};

fn reading(entry: Value) -> Reading {
    Entry::from_json(&entry).unwrap().reading().unwrap().clone()
}

fn read(entry: &Value, text: &str) -> Result<Value, String> {
    match reading(entry.clone()).read(text) {
        Ok(json) => Ok(serde_json::from_str(&json).unwrap()),
        Err(misfit) => Err(misfit.to_string()),
    }
}

fn orders() -> Value {
    json!({
        "under": "Found {_} orders:",
        "each": "Order: {id:i64}\nCustomer: {customer}\nNote: {note:lines}",
        "empty": "No orders found",
    })
}

#[test]
fn each_slot_takes_the_shortest_text_that_lets_the_rest_match() {
    for (template, text, value) in [
        (
            "{a} to {b}",
            "x to y to z",
            json!({ "a": "x", "b": "y to z" }),
        ),
        (
            "{a} to {b:i64}",
            "x to y to 007",
            json!({ "a": "x to y", "b": 7 }),
        ),
        ("'{a}'.", "'it'.s'.", json!({ "a": "it'.s" })),
        (" {{{a}}} \n", "\u{feff}\r\n {é} \r\n", json!({ "a": "é" })),
        (
            "<{a:lines}>{_:lines}",
            "< x\r\ny \n>z\n>",
            json!({ "a": " x\ny" }),
        ),
        ("{a:f64}.", "-00.50.", json!({ "a": -0.5 })),
        (
            "{a:f64} {b:f64}",
            "1e-07 -inf",
            json!({ "a": 1e-7, "b": "-Infinity" }),
        ),
        (
            "{a:i64}",
            "9007199254740993",
            json!({ "a": 9_007_199_254_740_993_i64 }),
        ),
        ("{a:i64}000/{b:i64}", "12000/-0", json!({ "a": 12, "b": 0 })),
        (
            "{a:bool}/{b:bool}",
            "True/FALSE",
            json!({ "a": true, "b": false }),
        ),
        (
            "{a:f64}{unit}",
            "12.5kg",
            json!({ "a": 12.5, "unit": "kg" }),
        ),
        ("{a}{n:i64}", "é12", json!({ "a": "é", "n": 12 })),
        ("{a} - {b}", " - ", json!({ "a": "", "b": "" })),
        ("Name: {a}", "Name:", json!({ "a": "" })),
    ] {
        assert_eq!(
            read(&json!({ "text": template }), text),
            Ok(value),
            "{template}"
        );
    }
}

#[test]
fn a_value_that_does_not_fit_its_slot_is_no_match() {
    for (template, text) in [
        ("{a}", "x\ny"),
        ("{a} {b}", "x"),
        ("{a:i64}", "9223372036854775808"),
        ("{a:i64}{unit}", "9223372036854775808kg"),
        ("{name}{a:i64}", "x9223372036854775808"),
        ("{a:i64}", "1.0"),
        ("{a:i64}", ""),
        ("{a:f64}", "1e999"),
        ("{a:f64}", "1,5"),
        ("{a:bool}", "yes"),
    ] {
        let found = read(&json!({ "text": template }), text);
        assert!(found.is_err(), "{template} read {text} as {found:?}");
    }
}

#[test]
fn a_last_lines_slot_runs_to_the_next_record() {
    let text = "Found 3 orders:\n\nOrder: 1\nCustomer: \nNote: a\n\nOrder: soon\n  b\n\n\
        Order: 2\nCustomer: Bo\nNote:\n  Order: 3\nCustomer: Cy\nNote: ";
    let expected = json!([
        { "id": 1, "customer": "", "note": "a\n\nOrder: soon\n  b" },
        { "id": 2, "customer": "Bo", "note": "" },
        { "id": 3, "customer": "Cy", "note": "" },
    ]);
    assert_eq!(read(&orders(), text), Ok(expected));
    let sections = json!({ "under": "Log{_:lines}", "each": "# {title}\n{body:lines}" });
    let expected = json!([{ "title": "a", "body": "" }, { "title": "b", "body": "c" }]);
    assert_eq!(read(&sections, "Log\nof today\n# a\n# b\nc"), Ok(expected));
    let lines = read(&json!({ "each": "{a:lines}" }), "é\nb");
    assert_eq!(lines, Ok(json!([{ "a": "é" }, { "a": "b" }])));
}

#[test]
fn only_no_text_a_lone_heading_or_the_empty_text_is_no_records() {
    for text in ["", " \n", "Found 0 orders:\n", "No orders found\n"] {
        assert_eq!(read(&orders(), text), Ok(json!([])));
    }
    let paths = json!({ "each": "{path}", "empty": "No matches" });
    assert_eq!(read(&paths, "No matches"), Ok(json!([])));
    let alone = json!({ "empty": "List '{_}' is empty" });
    assert_eq!(read(&alone, "List 'a' is empty"), Ok(json!([])));
    assert_eq!(read(&alone, "[('a', 1)]"), Ok(json!([["a", 1]])));
    let expected = "line 1: expected a list or `List '{_}' is empty`, found `{}`";
    assert_eq!(read(&alone, "{}"), Err(expected.into()));
}

#[test]
fn a_slot_that_an_alternative_lacks_is_optional() {
    let entry = json!({ "each": ["* {name} ({ahead:i64})", "{name}"] });
    let expected = json!([{ "name": "a" }, { "name": "b", "ahead": 2 }]);
    assert_eq!(read(&entry, "  a \n\n* b (2)"), Ok(expected));
    let schema = reading(entry).schema();
    assert_eq!(schema["items"]["required"], json!(["name"]));
    assert_eq!(schema["items"]["properties"]["ahead"]["type"], "integer");
}

#[test]
fn a_misfit_names_the_line_and_what_was_expected_there() {
    let files = json!({ "each": ["[FILE] {file}", "[DIR] {dir}"] });
    let blocks = json!({ "each": "<{a:lines}\n>\n\n={b}" });
    for (entry, text, message) in [
        (
            &files,
            "[DIR] a\n\n(3 more)\n[DIR] b",
            "line 3: expected `[FILE] {file}` or `[DIR] {dir}`, found `(3 more)`",
        ),
        (
            &orders(),
            "Order: 1",
            "line 1: expected `Found {_} orders:`, found `Order: 1`",
        ),
        (
            &orders(),
            "Found 1 orders:\nOrder: 1\nClient: Ann",
            "line 3: expected `Customer: {customer}`, found `Client: Ann` \
             (reading from line 2, `Order: 1`)",
        ),
        (
            &json!({ "text": "Set {a}" }),
            "Set a\n\nand more",
            "line 3: expected the end of the text, found `and more` (reading from line 1, `Set a`)",
        ),
        (
            &json!({ "text": "Set {a}" }),
            "",
            "line 1: expected `Set {a}`, found the end of the text",
        ),
        (
            &blocks,
            "<a\nb",
            "line 2: expected `>` here or on a later line, found `b` (reading from line 1, `<a`)",
        ),
        (
            &blocks,
            "<a\n>\n=b",
            "line 3: expected a blank line, found `=b` (reading from line 1, `<a`)",
        ),
    ] {
        assert_eq!(read(entry, text), Err(message.into()));
    }
    assert!(read(&files, &"é".repeat(10_000)).unwrap_err().len() < 500);
}

#[test]
fn each_mistake_in_an_entry_is_named() {
    for (entry, message) in [
        (
            json!({ "text": "a\né {id b" }),
            "not closed; add `}`, or write `{{` for a brace\n    é {id b\n      ^",
        ),
        (json!({ "text": "a}" }), "closes no slot"),
        (json!({ "text": "{a} {a}" }), "`a` is repeated"),
        (json!({ "text": "{a}{_:lines}" }), "nothing between them"),
        (json!({ "text": "{}" }), "needs a name"),
        (json!({ "text": "{a:u8}" }), "`u8` is not a slot's type"),
        (json!({ "text": "{_},".repeat(257) }), "at most 256 slots"),
        (json!({ "text": ["{a}", "{a:i64}"] }), "another type"),
        (json!({ "text": [] }), "one or more"),
        (json!({ "text": "a", "each": "b" }), "keep one"),
        (json!({ "under": "a" }), "add `each`"),
        (json!({ "empty": "{a}" }), "gives no fields"),
        (json!({ "each": " " }), "cannot be blank"),
        (json!({ "txet": "a" }), "unknown key `txet`"),
        (json!({ "fails": [1] }), "list of patterns"),
        (json!("{a}"), "an entry is a table"),
    ] {
        let errors = Entry::from_json(&entry).unwrap_err();
        assert!(
            matches!(&errors[..], [only] if only.to_string().contains(message)),
            "{errors:?}"
        );
    }
}

/// Plain backtracking would not finish any of these.
#[test]
fn texts_made_to_backtrack_are_read_in_one_pass() {
    for (entry, text) in [
        (
            json!({ "text": "{a} {b} {c} {d} {e}!" }),
            "x ".repeat(100_000),
        ),
        (
            json!({ "text": "{a:lines}\n{b}\n{c:lines}\n{d:lines}!" }),
            "x\n".repeat(100_000),
        ),
        (
            json!({ "text": "{a}{n:i64}{b}{m:f64}!" }),
            "1".repeat(100_000) + &"1.".repeat(50_000),
        ),
        (
            json!({ "each": ["x{a:lines}\n{b} {c}!", "x {d}"] }),
            "x y\n".repeat(100_000) + "z",
        ),
        (
            json!({ "each": "{a} {b}!" }),
            format!("x{}y", " ".repeat(200_000)),
        ),
    ] {
        assert!(read(&entry, &text).is_err(), "{entry}");
    }
}

#[test]
fn a_value_that_would_read_back_as_another_is_not_printed() {
    let moved = reading(json!({ "text": "Moved {from} to {to}" }));
    let print = |from: &str| moved.print(&json!({ "from": from, "to": "b" }));
    assert_eq!(print("a"), Ok("Moved a to b".into()));
    assert!(print("a to c").unwrap_err().contains("reads as"));
    assert!(print("a\nc").unwrap_err().contains("does not fit"));
    assert!(moved.print(&json!({ "from": "a" })).is_err());
    assert_eq!(
        reading(orders()).print(&json!([])),
        Ok("No orders found".into())
    );
}

fn pick<'a>(rng: &mut Rng, from: &[&'a str]) -> &'a str {
    from[rng.usize(..from.len())]
}

fn words(rng: &mut Rng, from: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, from)).collect()
}

#[test]
fn printed_records_read_back() {
    const LETTERS: [&str; 10] = ["a", "é", "😀", " ", "\"", "\\", "{", "007", "[1]", "\t"];
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let kinds = ["", ":lines", ":i64", ":f64", ":bool"];
        let kinds = Vec::from_iter((0..rng.usize(1..6)).map(|_| pick(rng, &kinds)));
        let mut template = String::from("#");
        for (index, kind) in kinds.iter().enumerate() {
            let label = escape(pick(rng, &["| ", "\nkey: ", "; {x} = ", "\n\n> "]));
            template += &format!("{label}{{f{index}{kind}}}");
        }
        template += pick(rng, &["", "", " ;"]);
        let records = (0..rng.usize(..6)).map(|_| {
            let value = |rng: &mut Rng, kind| match kind {
                ":i64" => json!(rng.i64(..) >> rng.u32(..64)),
                ":f64" => json!((rng.f64() - 0.5) * 10_f64.powi(rng.i32(-30..30))),
                ":bool" => json!(rng.bool()),
                ":lines" => json!(words(rng, &["a", "é ", "\n", "\n\n", "1"], 8).trim_end()),
                _ => json!(words(rng, &LETTERS, 6).trim_end()),
            };
            let fields = kinds.iter().enumerate();
            Map::from_iter(fields.map(|(index, kind)| (format!("f{index}"), value(rng, kind))))
        });
        let records = Value::from_iter(records);
        let entry = json!({ "under": "{_} records:", "each": template });
        let text = reading(entry.clone()).print(&records).unwrap();
        for text in [text.replace('\n', "\r\n"), format!("\n {text}\n\n"), text] {
            assert_eq!(read(&entry, &text).as_ref(), Ok(&records), "seed {seed}");
        }
    }
}

/// The rule as the manual states it, by trying every split.
fn shortest(parts: &[&str], text: &str) -> Option<Vec<String>> {
    let Some((&part, parts)) = parts.split_first() else {
        return text.is_empty().then(Vec::new);
    };
    let Some(kind) = part.strip_prefix('%') else {
        return shortest(parts, text.strip_prefix(part)?);
    };
    (0..=text.len()).find_map(|end| {
        let value = match (kind, &text[..end]) {
            ("", value) if value.contains('\n') => return None,
            (":i64", value) => value.parse::<i64>().ok()?.to_string(),
            (":lines", value) => json!(value.trim_end()).to_string(),
            (_, value) => json!(value).to_string(),
        };
        Some([vec![value], shortest(parts, &text[end..])?].concat())
    })
}

#[test]
fn the_matcher_agrees_with_trying_every_split() {
    let mut matches = 0;
    for seed in 0..5000 {
        let rng = &mut Rng::with_seed(seed);
        let (mut parts, mut template) = (vec!["<"], String::from("<"));
        for index in 0..rng.usize(1..4) {
            let slot = pick(rng, &["%", "%", "%:lines", "%:i64"]);
            let fixed = pick(rng, &["a", "1", "aa", "\na", " a", "-"]);
            parts.extend([slot, fixed]);
            template += &format!("{{f{index}{}}}{fixed}", &slot[1..]);
        }
        let text = words(rng, &["a", "a", "1", "\n", " ", "-"], 10);
        let text = format!("<{text}{}", parts[parts.len() - 1]);
        let found = read(&json!({ "text": template }), &text).ok();
        let values = |it: Value| {
            it.as_object()
                .unwrap()
                .values()
                .map(Value::to_string)
                .collect()
        };
        matches += usize::from(found.is_some());
        assert_eq!(
            found.map(values),
            shortest(&parts, &text),
            "{template:?} on {text:?}"
        );
    }
    assert!(matches > 500, "{matches}");
}
