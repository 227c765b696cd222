//! Text that describes itself, and patterns for failures.

use mcp_bindgen_manifest::text::{Fails, literal};

#[test]
fn json_and_python_literals_become_json_with_every_digit() {
    for (text, json) in [
        ("\u{feff} {\"a\": 1.10}\r\n", r#"{"a": 1.10}"#),
        ("```json\r\n[1]\r\n```", "[1]"),
        ("~~~~python\n{'a': None}\n~~~~", r#"{"a":null}"#),
        ("[(1,), (), (True, False)]", "[[1],[],[true,false]]"),
        (
            "[9007199254740993, 1e-07, -0.0, None]",
            "[9007199254740993,1e-07,-0.0,null]",
        ),
        (
            "(123456789012345678901234567890,)",
            "[123456789012345678901234567890]",
        ),
        ("[inf, -inf, nan]", "[null,null,null]"),
        (
            r#"{"a": NaN, "b": "\ud83d\ude00\/", "c": true}"#,
            r#"{"a":null,"b":"😀/","c":true}"#,
        ),
        (
            r#"['it\'s "x"', "it's", 'None']"#,
            r#"["it's \"x\"","it's","None"]"#,
        ),
        (
            r"['\x07\xe9\u200b\U0001f600\n\\n']",
            "[\"\\u0007é\u{200b}😀\\n\\\\n\"]",
        ),
        (
            "{1: 'a', None: {}, 2.5: {3, 4}}",
            r#"{"1":"a","null":{},"2.5":[3,4]}"#,
        ),
        (r"[b'a\xff', set()]", "[[97, 255],[]]"),
    ] {
        assert_eq!(literal(text).as_deref(), Some(json), "{text}");
    }
}

#[test]
fn prose_and_damaged_literals_are_nothing() {
    let too_deep = "(".repeat(100_000);
    for text in [
        "",
        "007",
        "(3)",
        "1, 2",
        "None found",
        "information",
        "[FILE] a",
        "[200] OK",
        "Use [1, 2]",
        "[1 2]",
        "[,]",
        "[{'a': 1}, {'a'",
        "{'a': 1, 'b'}",
        "{'a', 'b': 1}",
        "{(1, 2): 3}",
        "['a\nb']",
        r"['\ud800']",
        r"['\Uffffffff']",
        "[Decimal('1')]",
        "```\n[1]\n```\n```\n[2]\n```",
        &too_deep,
    ] {
        assert_eq!(literal(text), None, "{text}");
    }
}

#[test]
fn a_pattern_matches_the_whole_text_and_only_its_star_is_special() {
    let fails = Fails::from_iter(["Error: *", "Key * is * gone?", "a*a", "one\ntwo"]);
    for text in [
        "Error: x\ny",
        " Error: ",
        "Key a is b gone?\n",
        "aa",
        "one\r\ntwo",
    ] {
        assert!(fails.matches(text), "{text}");
    }
    for text in [
        "No Error: x",
        "error: x",
        "Key a is b gone!",
        "Key is gone?",
        "a",
        "",
    ] {
        assert!(!fails.matches(text), "{text}");
    }
}
