use std::fs;
use std::path::{Path, PathBuf};

use mcp_bindgen_manifest::recording::{Reader, Record, Variables, append};
use serde_json::json;
use serde_json::value::RawValue;
use tempfile::TempDir;

/// Never edit these files: users have ones like them, and every later version must read them.
const FORMAT_1: &str = include_str!("../fixtures/recording-1.jsonl");
const FORMAT_2: &str = include_str!("../fixtures/recording-2.jsonl");

fn saved(bytes: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("library.jsonl");
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn read(path: &Path) -> (Vec<Record>, Option<String>) {
    let mut reader = Reader::open(path).unwrap();
    let records = reader.by_ref().map(Result::unwrap).collect();
    (records, reader.warning())
}

fn record(result: &str) -> Record {
    let result = RawValue::from_string(result.into()).unwrap();
    Record::new("library", "tools/call", json!({ "name": "t" }), Ok(result))
}

#[test]
fn format_1_is_read_whole_however_it_was_saved() {
    let on_windows = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n\r\n"));
    let annotated = format!("# One run\n{FORMAT_1}  // {{\"format\":");
    for text in [FORMAT_1, FORMAT_1.trim_end(), &on_windows, &annotated] {
        let (records, warning) = read(&saved(text).1);
        let [search, reserve, book] = &records[..] else {
            panic!("three records")
        };
        assert_eq!(
            (search.server(), search.tool()),
            ("library", Some("search"))
        );
        assert_eq!(search.arguments(), &json!({ "query": "Ærø" }));
        assert!(search.result().unwrap().get().ends_with("1.50}}"));
        assert!(reserve.params_masked() && !search.params_masked());
        assert_eq!((book.method(), book.tool()), ("resources/read", None));
        assert_eq!(book.failure().unwrap().code, Some(-32002));
        assert_eq!(warning, None);
    }
}

fn values(pairs: &[(&str, &str)]) -> Variables {
    let pair = |&(name, value): &(&str, &str)| (name.to_owned(), Some(value.to_owned()));
    pairs.iter().map(pair).collect()
}

#[test]
fn format_2_is_filled_with_the_values_that_there_are() {
    let (records, _) = read(&saved(FORMAT_2).1);
    let texts = |record: &Record| {
        let result: serde_json::Value =
            serde_json::from_str(record.result().unwrap().get()).unwrap();
        [0, 1].map(|block| {
            result["content"][block]["text"]
                .as_str()
                .unwrap()
                .to_owned()
        })
    };
    let today = values(&[("SHELF", "/my \"books\""), ("PORT", "8080")]);
    let search = records[0].filled(&today);
    assert_eq!(
        search.arguments(),
        &json!({ "shelf": "/my \"books\"/a", "port": 8080 })
    );
    assert_eq!(
        texts(&search),
        [
            "file:///my%20%22books%22/a costs $8080, says ${SHELF}",
            r#"{"shelf": "/my \"books\"", "port": 8080}"#
        ]
    );
    assert!(!search.params_masked() && search.result().unwrap().get().ends_with("1.50}}"));

    let search = records[0].filled(&values(&[("SHELF", "/books")]));
    assert!(search.params_masked() && search.variables_in_params().eq(["PORT"]));
    assert_eq!(texts(&search)[1], r#"{"shelf": "/books", "port": 0}"#);

    let reserve = records[1].filled(&values(&[("SHELF", "/books")]));
    let failure = reserve.failure().unwrap();
    assert_eq!(
        (&*failure.message, &failure.data),
        ("no /books", &Some(json!(["/books"])))
    );
    assert!(reserve.params_masked());
}

#[test]
fn format_1_is_filled_too_and_has_no_escapes() {
    let reserve = read(&saved(FORMAT_1).1)
        .0
        .remove(1)
        .filled(&values(&[("CARD", "c-17")]));
    assert_eq!(
        (reserve.arguments(), reserve.params_masked()),
        (&json!({ "card": "c-17" }), false)
    );

    let line =
        r#"{"format":1,"server":"s","method":"m","params":["${A}"],"result":["foot${A}","$${B}"]}"#;
    let record = read(&saved(line).1).0[0].filled(&values(&[("A", "notes")]));
    assert_eq!(record.params(), &json!(["${A}"]));
    assert_eq!(record.result().unwrap().get(), r#"["footnotes","$${B}"]"#);
}

#[test]
fn a_last_line_cut_anywhere_is_skipped_and_the_next_writer_removes_it() {
    let first = FORMAT_1.lines().next().unwrap().as_bytes();
    for length in 1..first.len() {
        let (_folder, path) = saved([FORMAT_1.as_bytes(), &first[..length]].concat());
        let (records, warning) = read(&path);
        assert_eq!(records.len(), 3);
        assert!(warning.unwrap().contains("library.jsonl:4: "));
        append(&path, &record("{}")).unwrap();
        let (records, warning) = read(&path);
        assert_eq!((records.len(), warning), (4, None));
    }
}

#[test]
fn a_last_line_that_was_edited_wrongly_is_an_error_and_is_kept() {
    let whole = FORMAT_1.trim_end();
    let with_comma = format!("{},}}", whole.strip_suffix('}').unwrap());
    for text in [with_comma, whole.replace('\n', "\r")] {
        let (_folder, path) = saved(&text);
        let last = Reader::open(&path).unwrap().last().unwrap();
        assert!(last.unwrap_err().to_string().contains("trailing"));
        append(&path, &record("{}")).unwrap();
        assert!(fs::read_to_string(&path).unwrap().starts_with(&text));
    }
}

#[test]
fn zeros_after_a_cut_off_line_are_part_of_it() {
    let (_folder, path) = saved(format!("{FORMAT_1}{{\"format\":1,\"ser\0\0\0"));
    assert!(read(&path).1.is_some());
}

#[test]
fn a_writer_keeps_a_last_line_that_is_whole_or_not_ours() {
    for text in [FORMAT_1.trim_end(), "{ my notes"] {
        let (_folder, path) = saved(text);
        append(&path, &record("{}")).unwrap();
        let written = fs::read_to_string(&path).unwrap();
        assert!(written.starts_with(&format!("{text}\n{{\"format\":2,")));
    }
}

#[test]
fn any_other_bad_line_is_an_error_that_names_it() {
    for (line, cause) in [
        (r#"{"format":1,"serv"#, "not a recorded request"),
        ("words", "at column 1"),
        (r#"{"format":1,"server":"s","method":"m"}"#, "`result`"),
        (
            r#"{"format":1,"server":"s","method":"tools/call","result":{}}"#,
            "`name`",
        ),
        (r#"{"format":3}"#, "upgrade"),
    ] {
        let (_folder, path) = saved(format!("{FORMAT_1}{line}\n{FORMAT_1}"));
        let last = Reader::open(&path).unwrap().last().unwrap();
        let error = last.unwrap_err().to_string();
        assert!(error.contains("library.jsonl:4: "), "{error}");
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn many_writers_never_mix_their_lines() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/library.jsonl");
    let indented = record(&format!("{{\r\n \"text\": \"{}\"\n}}", "x".repeat(100_000)));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..10).for_each(|_| append(&path, &indented).unwrap()));
        }
    });
    assert_eq!(read(&path).0.len(), 80);
}
