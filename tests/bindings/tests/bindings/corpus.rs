//! The tool lists of real servers. That they compile cleanly is the library's own build.

use std::io::Write;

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

#[test]
fn no_name_is_a_mere_number() {
    for bound in servers("corpus names") {
        let source = Declaration::configured(bound.name, None).source(&bound.manifest(), "m.json");
        let source = source.unwrap();
        let code = source
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        for line in code {
            assert!(
                !line.contains("Variant0") && !line.contains("subtype_0"),
                "{line}"
            );
        }
    }
}
