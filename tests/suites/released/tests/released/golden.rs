//! The generated code for a few manifests, so that a change to the generator reads as a diff.
//!
//! `UPDATE_GOLDEN=1 cargo test --workspace --test released golden` rewrites the files.

use std::path::Path;
use std::{env, fs};

use mcp_bindgen::Manifest;
use mcp_bindgen_codegen::Declaration;

/// The name of each file, and its declaration.
const GOLDEN: &[(&str, &str)] = &[
    ("shop", r#""shop", url = "${SHOP_URL}", timeout = "30s""#),
    (
        "shapes",
        r#""shapes", command = "shapes-server", args = ["--quiet"]"#,
    ),
];

#[test]
fn the_generated_code_is_as_committed() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (name, declaration) in GOLDEN {
        let declaration = Declaration::parse(declaration.parse().unwrap()).unwrap();
        let manifest = Manifest::read(declaration.manifest_path(package)).unwrap();
        let manifest_path = format!("../mcp/{}.json", declaration.name());
        let source = declaration.source(&manifest, &manifest_path).unwrap();
        let path = package.join(format!("golden/{name}.rs"));
        if env::var_os("UPDATE_GOLDEN").is_some() {
            fs::write(&path, &source).unwrap();
        }
        let committed = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let pairs = source.lines().zip(committed.lines());
        let line = pairs.take_while(|(new, old)| new == old).count() + 1;
        assert!(
            source == committed,
            "golden/{name}.rs differs from line {line}; run with UPDATE_GOLDEN=1 and read the diff"
        );
    }
}
