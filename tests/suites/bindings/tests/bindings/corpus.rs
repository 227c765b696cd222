//! The tool lists of real servers. That they compile cleanly is the library's own build.

use std::collections::BTreeSet;
use std::io::Write;

use mcp_bindgen::{Manifest, Tool, json};
use mcp_bindgen_codegen::Declaration;
use test_bindings::{Bound, corpus};

/// The corpus, which is empty and says so if the build had none.
pub(crate) fn servers(test: &str) -> &'static [Bound] {
    if corpus::ALL.is_empty() {
        report(&format!(
            "{test}: skipped, since MCP_BINDGEN_CORPUS is not set"
        ));
    }
    corpus::ALL
}

/// Prints past the test runner's capture.
pub(crate) fn report(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

#[test]
fn hardly_any_field_falls_back_to_value() {
    let (mut tools, mut fields, mut untyped) = (0, 0, Vec::new());
    for bound in servers("corpus fall-backs") {
        let (declaration, manifest) = (Declaration::configured(bound.name, None), bound.manifest());
        let guides = declaration.describe(&manifest).unwrap();
        assert_eq!(guides.len(), manifest.tools().len(), "a tool was dropped");
        for guide in guides {
            tools += 1;
            fields += guide.field_count;
            untyped.extend(
                guide
                    .untyped
                    .iter()
                    .map(|it| format!("{}: {it}", guide.path)),
            );
        }
    }
    if tools > 0 {
        let (count, share) = (untyped.len(), 100.0 * untyped.len() as f64 / fields as f64);
        report(&format!(
            "corpus: {count} of {fields} arguments and fields of {tools} tools fall back to Value ({share:.2}%)"
        ));
        untyped.iter().for_each(|place| report(place));
        assert!(share <= 0.5);
    }
}

/// The identifiers that end in a hash, which is the last resort when names clash.
fn hashed_names(manifest: &Manifest, unify: bool) -> BTreeSet<String> {
    let declaration = Declaration::parse(quote::quote!("s", unify_types = #unify)).unwrap();
    let source = declaration.source(manifest, "m.json").unwrap();
    let code = source
        .lines()
        .filter(|it| !it.trim_start().starts_with("//"));
    let words = code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let is_hashed = |word: &&str| {
        let hash = word.rsplit_once(['x', 'X']).map_or("", |(_, hash)| hash);
        hash.len() == 8 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    words.filter(is_hashed).map(String::from).collect()
}

#[test]
fn no_name_needs_a_hash() {
    let arm = |a| json!({ "type": "object", "properties": { "a": { "enum": [a, "c"] } } });
    let schema = json!({ "properties": { "x": { "anyOf": [arm("a"), arm("b")] } } });
    let alike = Tool::from_json(json!({ "name": "t", "inputSchema": schema })).unwrap();
    assert!(!hashed_names(&Manifest::new(vec![alike]), false).is_empty());

    for bound in servers("corpus names") {
        for unify in [false, true] {
            let hashed = hashed_names(&bound.manifest(), unify);
            assert!(hashed.is_empty(), "{}: {hashed:?}", bound.name);
        }
    }
}
