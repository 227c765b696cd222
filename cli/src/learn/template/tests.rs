use serde_json::{Value, json};

use super::{Example, infer};
use crate::learn::tokens::Argument;
use crate::learn::wording::Wording;

/// The entry for these calls, each its arguments and its reply, or null.
fn proposed(tool: &str, calls: &[(Value, &str)]) -> Value {
    let example = |(arguments, text): &(Value, &str)| Example {
        text: (*text).into(),
        arguments: Argument::all(arguments),
        is_in_blocks: false,
    };
    let says_nothing =
        |it: &Example| matches!(Wording::of(&it.text, &it.arguments), Wording::Nothing(_));
    let (nothings, examples): (Vec<_>, Vec<_>) = calls.iter().map(example).partition(says_nothing);
    let input = json!({ "properties": { "weight": { "type": "number" } } });
    infer(tool, &input, &examples, &nothings).map_or(Value::Null, |entry| entry.to_json())
}

/// Checks the entry for each tool's replies, to calls with no arguments.
#[track_caller]
fn assert_proposed(cases: &[(&str, &[&str], Value)]) {
    let mut wrong = Vec::new();
    for (tool, texts, expected) in cases {
        let calls = Vec::from_iter(texts.iter().map(|&text| (json!({}), text)));
        let found = proposed(tool, &calls);
        wrong.extend((found != *expected).then(|| format!("{texts:?}\n  gave {found}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn arguments_show_where_the_slots_of_a_sentence_are_and_what_they_hold() {
    let calls = [
        (
            json!({ "item": "green tea", "weight": 2 }),
            "Weighed green tea at 2.0 kg",
        ),
        (
            json!({ "item": "42", "weight": 3, "shelf": 7 }),
            "Weighed 42 at 3 kg on shelf 7",
        ),
    ];
    let expected = [
        "Weighed {item} at {weight:f64} kg on shelf {shelf:i64}",
        "Weighed {item} at {weight:f64} kg",
    ];
    assert_eq!(proposed("weigh", &calls), json!({ "text": expected }));
    let quoted = [(json!({ "name": "tag" }), "Added tag 'tag' {once}.")];
    assert_eq!(
        proposed("add", &quoted)["text"],
        "Added tag '{name}' {{once}}."
    );
}

#[test]
fn a_value_is_typed_only_if_that_keeps_it_as_it_is() {
    let text = |template: &str| json!({ "text": template });
    assert_proposed(&[
        (
            "save",
            &["Saved 12 rows", "Saved 3 rows"],
            text("Saved {rows:i64} rows"),
        ),
        (
            "hire",
            &["Hired agent 007", "Hired agent 9"],
            text("Hired agent {agent}"),
        ),
        (
            "pay",
            &["Paid, total 12 EUR"],
            text("Paid, total {total:f64} EUR"),
        ),
        (
            "pay",
            &["Paid, total 9007199254740993 EUR", "Paid, total 0.5 EUR"],
            text("Paid, total {total} EUR"),
        ),
        (
            "shoot",
            &[
                "Took a picture.
Saved to /a.png.",
                "Took a picture.
Saved to /b.png.",
            ],
            text(
                "Took a picture.
Saved to {path}.",
            ),
        ),
        (
            "stat",
            &["Name: 2026\nSize: 3\nHidden: False"],
            text("Name: {name}\nSize: {size:i64}\nHidden: {hidden:bool}"),
        ),
    ]);
}

#[test]
fn records_of_one_line_make_a_list() {
    assert_proposed(&[
        (
            "browse",
            &["[DOC] a b.txt\n[BOX] c", "", "[DOC] 7"],
            json!({ "each": "[{kind}] {name}" }),
        ),
        (
            "grep",
            &["/a/b c.rs\n/d.rs", "No matches found"],
            json!({ "each": "{path}", "empty": "No matches found" }),
        ),
        (
            "tasks",
            &[
                "Found 2 tasks:\n- Buy milk\n- Call home",
                "Found 1 task:\n- Rest",
            ],
            json!({ "under": "Found {_} {_}:", "each": "- {name}" }),
        ),
        (
            "close",
            &[
                "## Tabs
1: a
2: b",
                "Note: tab 1 is now in front.
## Tabs
1: a",
            ],
            json!({ "under": ["Note: {_}
## Tabs", "## Tabs"], "each": "{number:i64}: {name}" }),
        ),
        (
            "profiles",
            &["  home\n* work", "* home"],
            json!({ "each": ["* {marked}", "{name}"] }),
        ),
        (
            "files",
            &["Files:\n- a.txt (12 bytes)\n- b c.txt (7 bytes)"],
            json!({ "under": "Files:", "each": "- {name} ({bytes:i64} bytes)" }),
        ),
        (
            "users",
            &["ID: 1, Name: Ann Lee\nID: 2, Name: Bo"],
            json!({ "each": "ID: {id:i64}, Name: {name}" }),
        ),
        (
            "stock",
            &["| Item | Left |\n|---|---|\n| tea | 2 |\n| rye flour | 0 |"],
            json!({ "under": "| Item | Left |\n|---|---|", "each": "| {item} | {left:i64} |" }),
        ),
        (
            "stock",
            &["item,left\ntea,2\nrye,0"],
            json!({ "under": "item,left", "each": "{item},{left:i64}" }),
        ),
    ]);
}

#[test]
fn records_of_several_lines_make_a_list() {
    assert_proposed(&[
        (
            "inbox",
            &[
                "Mail:\nId: 1\nFrom: a\nBody: Hi\n\nFrom: not a field\n\nId: 2\nFrom: b\nBody: (x)",
                "Mail:",
            ],
            json!({ "under": "Mail:", "each": "Id: {id:i64}\nFrom: {from}\nBody: {body:lines}" }),
        ),
        (
            "search",
            &["1. Tea\n   URL: http://a/\n2. Rye: a grain\n   URL: http://b/"],
            json!({ "each": "{number:i64}. {name}\n   URL: {url}" }),
        ),
        (
            "jobs",
            &["Job: a\nState: done\n---\nJob: b\nState: new"],
            json!({ "each": ["Job: {job}\nState: {state}\n---", "Job: {job}\nState: {state}"] }),
        ),
        (
            "issue",
            &["Id: 1\nTitle: a", "Id: 2\nTitle: b\nDue: today"],
            json!({ "text": ["Id: {id:i64}\nTitle: {title}\nDue: {due}", "Id: {id:i64}\nTitle: {title}"] }),
        ),
    ]);
}

#[test]
fn nothing_is_proposed_where_a_record_could_be_invented_or_a_failure_read_as_data() {
    let cases: [(&str, &[&str]); 16] = [
        ("list_files", &["a.txt\n\nTotal: 1 file"]),
        ("files", &["a.txt\nb.txt\n\nTotal: 2 files"]),
        ("list_files", &["a.txt\nb.txt\n\nTotal: 2 files"]),
        ("list_files", &["a.txt\nb.txt\n(3 more not shown)"]),
        ("list_files", &["- a.txt\n- b.txt\n2 files"]),
        ("list_tables", &["Tables in main\nusers\norders"]),
        ("list_people", &["name,city\nAnn,Oslo\nBo,Rome"]),
        (
            "list_pods",
            &["NAME   STATUS\nweb    Running\ndb     Pending"],
        ),
        ("list_tree", &["src\n  lib.rs\n  main.rs\ndocs"]),
        ("list_all", &["Open:\n- a\nClosed:\n- b"]),
        (
            "status",
            &["Status:\nOn branch main\nnothing to do, all is clean"],
        ),
        ("read_file", &["name: tea\nleft: 2"]),
        ("read_file", &["- tea\n- rye", "- oat\n- malt"]),
        ("store", &["Stored item 4", "Quota reached for item 5"]),
        ("store", &["Item 4 was stored", "Item 5 was not stored"]),
        ("store", &["Stored", "Stored"]),
    ];
    assert_proposed(&cases.map(|(tool, texts)| (tool, texts, Value::Null)));
}

#[test]
fn failures_are_told_from_data_that_speaks_of_failure() {
    let arguments = Argument::all(&json!({ "key": "a b", "note": "not found" }));
    for (text, expected) in [
        ("Error: no such table\nLINE 1", "Error: *"),
        ("Query failed: syntax", "Query failed: *"),
        ("Error saving 'a b': full", "Error *ing *: *"),
        ("Failed to open /x: gone", "Failed to open*"),
        ("Key 'a b' does not exist.", "Key * does not exist*"),
        ("[MISSING] c does not exist", "[MISSING]*"),
        ("No user named a b", "No user named*"),
        ("{\"error\": \"gone\"}", "{\"error\": \"*"),
        (
            "{'id': 0, 'success': False, 'message': 'x'}",
            "{*'success': False*",
        ),
    ] {
        let Wording::Failure(patterns) = Wording::of(text, &arguments) else {
            panic!("{text}");
        };
        assert_eq!(patterns[0], expected);
    }
    for text in [
        "Echo: not found",
        "Errors: 0",
        "Error rate is 2%",
        "Status: failed",
        "3 passed, 0 failed",
        "error.log\nrun.log",
        "[ERROR] disk\n[INFO] up",
        "Invalid links:\n- a",
        "{\"error\": null, \"rows\": []}",
        "{\"id\": 3, \"status\": \"error\", \"error\": \"out of memory\"}",
    ] {
        assert_eq!(Wording::of(text, &arguments), Wording::Ordinary, "{text}");
    }
}

#[test]
fn no_text_causes_a_panic() {
    let pieces = [
        "a", "É", "Error", "No", "rows", "7", "1.5", " ", "  ", "\n", "\n\n", "\r\n", ":", ": ",
        "=", "'", "\"", "`", "*", "**", "- ", "* ", "|", " | ", ",", "\t", "(", ")", "[", "]", "{",
        "}", "${", "# ", "---", "/", ".", "…", "→ ", "://", "\u{a0}", "Note: ", "Id: ",
    ];
    let mut seed = 1_u64;
    let mut next = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let mut found = 0;
    for _ in 0..5000 {
        let mut text = || String::from_iter((0..next(9)).map(|_| pieces[next(pieces.len())]));
        let (start, argument) = (text(), text());
        let texts = [(); 2].map(|()| format!("{start}{}\n{start}{}", text(), text()));
        for lines in [1, 99] {
            let texts = texts
                .each_ref()
                .map(|it| String::from_iter(it.split_inclusive('\n').take(lines)));
            let calls = texts
                .each_ref()
                .map(|text| (json!({ "a": argument }), text.as_str()));
            found += usize::from(!proposed("list", &calls).is_null());
        }
    }
    assert!(found > 100, "{found}");
}
