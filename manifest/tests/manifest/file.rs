use std::fs;

use mcp_bindgen_manifest::{MAX_FILE_BYTES, MAX_TOOLS, Manifest, ManifestError};
use serde_json::json;

/// Never edit these files: users have ones like them, and every later version must read them.
const FORMAT_1: &str = include_str!("../fixtures/format-1.json");
const WITH_PROMPTS: &str = include_str!("../fixtures/format-1-prompts.json");

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    Manifest::from_slice(bytes.as_ref())
        .unwrap_err()
        .to_string()
}

#[test]
fn format_1_is_read_whole_and_written_back_byte_for_byte() {
    let manifest = Manifest::from_slice(FORMAT_1.as_bytes()).unwrap();
    let server = manifest.server.as_ref().unwrap();
    assert_eq!(
        (&*server.name, &*server.version, server.title.as_deref()),
        ("library", "3.2.0", Some("Bibliothèque"))
    );
    assert!(
        manifest
            .instructions
            .as_ref()
            .unwrap()
            .ends_with("21 days.")
    );
    let [reserve, search] = manifest.tools() else {
        panic!("two tools")
    };
    assert_eq!(
        (
            reserve.title(),
            reserve.idempotent_hint(),
            search.read_only_hint()
        ),
        (Some("Reserve a book"), Some(true), Some(true))
    );
    assert!(reserve.has_header_arguments());
    assert_eq!(reserve.as_json()["x-shelf"], json!(["kept", "as sent"]));
    assert_eq!(
        manifest.output_schema(search).unwrap()["items"]["required"],
        json!(["id"])
    );
    assert!(manifest.to_json().lines().eq(FORMAT_1.lines()));
}

#[test]
fn prompts_and_templates_are_read_whole_and_written_back_byte_for_byte() {
    let manifest = Manifest::from_slice(WITH_PROMPTS.as_bytes()).unwrap();
    let arguments = manifest.prompt("reminder").unwrap().arguments();
    let arguments = Vec::from_iter(arguments.iter().map(|it| (it.name(), it.is_required())));
    assert_eq!(arguments, [("member", true), ("tone", false)]);
    let book = &manifest.resource_templates().unwrap()[0];
    assert_eq!(book.uri_template(), "library://books/{isbn}{?page}");
    assert!(manifest.to_json().lines().eq(WITH_PROMPTS.lines()));
}

#[test]
fn no_prompts_differs_from_prompts_not_recorded() {
    let count = |text: &str| {
        let written = Manifest::from_slice(text.as_bytes()).unwrap().to_json();
        let manifest = Manifest::from_slice(written.as_bytes()).unwrap();
        manifest.prompts().map(<[_]>::len)
    };
    assert_eq!(count(FORMAT_1), None);
    assert_eq!(count(r#"{"tools": [], "prompts": []}"#), Some(0));
    assert_eq!(
        count(r#"{"tools": [], "prompts": ["of another program"]}"#),
        None
    );
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"));
    assert_eq!(
        Manifest::from_slice(saved.as_bytes()).unwrap(),
        Manifest::from_slice(FORMAT_1.as_bytes()).unwrap()
    );
}

#[test]
fn what_json_does_not_allow_is_refused_by_its_cause() {
    for comment in ["// mine", "/* mine */", "# mine"] {
        for text in [
            format!("{{\"tools\": [],\n  {comment}\n\"learned\": {{}}}}"),
            format!("{{\"tools\": []\n{comment}\n}}"),
        ] {
            assert!(refusal(text).starts_with("line 2 has a comment"));
        }
    }
    assert!(refusal("{\"tools\": [],\n}").contains("trailing comma at line 2"));
    let utf16: Vec<_> = format!("\u{feff}{FORMAT_1}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert!(refusal(&utf16[2..]).contains("not UTF-8"));
    assert_eq!(
        Manifest::from_slice(&utf16).unwrap(),
        Manifest::from_slice(FORMAT_1.as_bytes()).unwrap()
    );
    assert!(refusal(" \r\n").contains("empty"));
    assert!(refusal(r#"{"format": 2, "tools": {}}"#).contains("format 2"));
    assert!(refusal(r#"{"tools": [], "learned": []}"#).contains("\"learned\""));
    assert!(refusal("[".repeat(100_000)).contains("recursion limit"));
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let whole = FORMAT_1.trim_end().as_bytes();
    for length in 1..whole.len() {
        assert!(
            matches!(
                Manifest::from_slice(&whole[..length]),
                Err(ManifestError::Syntax(_))
            ),
            "{length}"
        );
    }
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let tools = (0..=MAX_TOOLS).map(|index| json!({ "name": index.to_string() }));
    assert!(
        refusal(json!({ "tools": Vec::from_iter(tools) }).to_string()).contains("limit of 10000")
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(matches!(
        Manifest::read(file.path()),
        Err(ManifestError::TooLarge)
    ));
}

#[test]
fn writing_what_is_there_already_leaves_the_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, manifest) = (folder.path().join("mcp/s.json"), Manifest::default());
    assert_eq!(
        [
            manifest.write(&path).unwrap(),
            manifest.write(&path).unwrap()
        ],
        [true, false]
    );
    assert_eq!(fs::read_dir(folder.path().join("mcp")).unwrap().count(), 1);
}

#[test]
fn the_order_of_keys_in_a_file_makes_no_difference() {
    let read = |properties: &str| {
        let schema = format!(r#"{{"type":"object","properties":{properties}}}"#);
        let text = format!(
            r#"{{"tools":[{{"name":"t","inputSchema":{schema}}}],"learned":{{"t":{schema}}}}}"#
        );
        format!("{:?}", Manifest::from_slice(text.as_bytes()).unwrap())
    };
    assert_eq!(read(r#"{"b":{},"a":{}}"#), read(r#"{"a":{},"b":{}}"#));
}
