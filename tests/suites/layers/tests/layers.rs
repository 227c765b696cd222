//! Every crate's modules import only downward.

use std::fs;
use std::path::Path;

use layers::{Crate, Import, cycles};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");
const CRATES: [&str; 6] = ["manifest", "codegen", "macros", "runtime", "bridge", "cli"];

/// A crate, and its layers from the top down. Its other modules lie beneath all of these.
const LAYERS: [(&str, &str); 4] = [
    ("codegen", "source expand emit unify plan offers spelling"),
    (
        "runtime",
        "sdk middleware mock pages typed direct connection call service pool session transport",
    ),
    (
        "bridge",
        "gateway::front gateway::policy gateway::route gateway::upstream",
    ),
    ("cli", "command"),
];

fn read(name: &str) -> Crate {
    Crate::read(&Path::new(ROOT).join(name).join("src"))
}

#[test]
fn no_modules_import_each_other() {
    let mut found = String::new();
    for name in CRATES {
        for import in cycles(&read(name).imports()) {
            found += &format!("{name}: {import}\n");
        }
    }
    assert!(found.is_empty(), "these are in cycles:\n{found}");
}

/// The imports of a layer by a module below it. The module that holds the layers is above them.
fn upward_imports(source: &Crate, layers: &[&str]) -> Vec<String> {
    let is_within = |module: &str, outer: &str| {
        outer.is_empty() || format!("{module}::").starts_with(&format!("{outer}::"))
    };
    let level = |module: &str| layers.iter().position(|layer| is_within(module, layer));
    let mut upward = Vec::new();
    for Import { from, to } in source.imports() {
        let own = level(&from).unwrap_or(layers.len());
        if level(&to).is_some_and(|level| level < own) && !is_within(&to, &from) {
            upward.push(format!("{from} imports {to}"));
        }
    }
    upward
}

#[test]
fn layers_import_only_downward() {
    for (name, layers) in LAYERS {
        let (source, mut layers) = (read(name), Vec::from_iter(layers.split(' ')));
        assert_eq!(upward_imports(&source, &layers), [""; 0], "in {name}");
        if layers.len() > 1 {
            layers.reverse();
            assert_ne!(upward_imports(&source, &layers), [""; 0], "in {name}");
        }
    }
}

#[test]
fn the_bridge_uses_nothing_hidden() {
    assert_eq!(read("bridge").modules_naming("__private"), [""; 0]);
    assert_ne!(read("bridge").modules_naming("Registry"), [""; 0]);
}

#[test]
fn a_common_name_means_one_type() {
    let crates = CRATES.map(|name| (name, read(name)));
    let mut repeated = Vec::new();
    for common in ["Request", "State", "Context", "Caller", "Origin"] {
        let places = Vec::from_iter(crates.iter().flat_map(|(name, source)| {
            let modules = source.definitions(common).into_iter();
            modules.map(move |module| format!("{name}::{module}::{common}"))
        }));
        if places.len() > 1 {
            repeated.extend(places);
        }
    }
    assert!(repeated.is_empty(), "{repeated:#?}");
}

#[test]
fn cycles_are_found_through_exports_parents_and_folders() {
    let folder = tempfile::tempdir().unwrap();
    for (file, code) in [
        (
            "lib.rs",
            "mod a; mod b; mod c; mod d; mod e; pub use a::A; pub use b::*;",
        ),
        ("a.rs", "pub struct A(crate::B);"),
        ("b.rs", "use crate::{A as Other}; pub struct B(Box<Other>);"),
        ("c/mod.rs", "mod child; struct C; fn c() { child::run() }"),
        ("c/child.rs", "pub fn run() { super::C; crate::A::new(); }"),
        ("d/mod.rs", "pub mod x; pub mod y;"),
        ("d/x.rs", "use crate::e::E;"),
        (
            "d/y.rs",
            "pub struct Y; #[cfg(test)] mod tests { use crate::e::E; }",
        ),
        ("e.rs", "pub struct E(crate::d::y::Y);"),
    ] {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, code).unwrap();
    }
    assert_eq!(
        cycles(&Crate::read(folder.path()).imports()),
        [
            "a imports b",
            "b imports a",
            "c imports c::child",
            "c::child imports c",
            "d::x imports e",
            "e imports d::y",
        ]
    );
}
