//! The one dialect of `.env` and `envFile`.

use mcp_bindgen_manifest::dotenv::parse;

fn pairs(text: &str) -> Vec<String> {
    let (assignments, skipped) = parse(text);
    assert_eq!(skipped, [], "{text}");
    let pair = |it: &mcp_bindgen_manifest::dotenv::Assignment| format!("{}={}", it.name, it.value);
    assignments.iter().map(pair).collect()
}

#[test]
fn a_value_is_what_was_written() {
    for (written, value) in [
        (" pa$word1 ", "pa$word1"),
        (r"C:\Users\me # note", r"C:\Users\me"),
        ("a#b=c d", "a#b=c d"),
        ("#fff", "#fff"),
        (" # only a note", ""),
        (r#"{"a": "b # c", "d": [1]}"#, r#"{"a": "b # c", "d": [1]}"#),
        (r#"'{"a": 1}'"#, r#"{"a": 1}"#),
        (r#""{"a": 1}""#, r#"{"a": 1}"#),
        (r"'${HOME} # \n' # note", r"${HOME} # \n"),
        ("'it's'", "it's"),
        ("`a \"b\" 'c'`", "a \"b\" 'c'"),
        ("\"two\nlines\\n\\\" \\\\ \\d\"", "two\nlines\n\" \\ \\d"),
        (r#""C:\dir\""#, r"C:\dir\"),
    ] {
        let expected = [format!("A={value}"), "B=\u{e9}".into()];
        assert_eq!(pairs(&format!("A={written}\nB=\"\u{e9}\"")), expected);
    }
}

#[test]
fn an_apostrophe_swallows_no_line() {
    assert_eq!(
        pairs("A=it's\nB=2\nC=don't\n"),
        ["A=it's", "B=2", "C=don't"]
    );
}

#[test]
fn what_shells_and_editors_write_is_read() {
    let text = "#!/bin/sh\r\nset -a\r\n\r\n  export\tA = 1\rB: http://x\r\na.b-c=3\nset +a";
    assert_eq!(pairs(text), ["A=1", "B=http://x", "a.b-c=3"]);
}

#[test]
fn a_bad_line_is_skipped_by_its_number_and_costs_no_other() {
    for bad in [
        "A",
        "A B=1",
        "=1",
        "A='open",
        "A=\"x\"y",
        "https://example.com",
    ] {
        let (assignments, skipped) = parse(&format!("M=\"1\n2\"\n{bad}\nZ='z'"));
        let read = Vec::from_iter(assignments.iter().map(|it| (it.line, &*it.name)));
        assert_eq!(read, [(1, "M"), (4, "Z")], "{bad}");
        assert_eq!(Vec::from_iter(skipped.iter().map(|it| it.0)), [3], "{bad}");
    }
}

#[test]
fn a_dollar_takes_the_whole_name_and_cuts_nothing() {
    let value_of = |name: &str| ["A", "A_B"].contains(&name).then(|| name.to_lowercase());
    for (written, value, unset) in [
        ("$A_B/${A}_B", "a_b/a_B", None),
        ("\"$A\"", "a", None),
        ("'$A'", "$A", None),
        (r"\$A$A", "$Aa", None),
        ("${NO:-x y}${A:-x}", "x ya", None),
        ("$2b$10$ $ ${A", "$2b$10$ $ ${A", None),
        ("pa$word1", "pa$word1", Some("word1")),
        ("<${NO}>", "<>", Some("NO")),
    ] {
        let assignment = &parse(&format!("X={written}")).0[0];
        assert_eq!(assignment.substituted(value_of), (value.to_owned(), unset));
    }
}
