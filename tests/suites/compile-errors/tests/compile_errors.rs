//! Pins each message. After a change, `TRYBUILD=overwrite` rewrites them, to be read in the diff.

use std::fs;
use std::path::Path;

#[test]
fn each_mistake_has_its_own_error() {
    // The macro looks beside the Cargo.toml of the project that trybuild makes.
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild");
    let manifests = project.join(env!("CARGO_PKG_NAME")).join("mcp");
    fs::create_dir_all(&manifests).unwrap();
    for entry in fs::read_dir("mcp").unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), manifests.join(entry.file_name())).unwrap();
    }
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/declaration/*.rs");
    cases.compile_fail("tests/calls/*.rs");
}
