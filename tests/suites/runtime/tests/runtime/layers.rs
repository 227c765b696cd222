//! The runtime's modules import only downward, and the bridge uses only what is public.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

/// From the top down, as docs/architecture.md draws them. Only those on one line may import each other.
const ORDER: &str = "
    sdk
    mock
    pages
    typed
    direct
    connection
    call
    service
    pool
    session
    transport
    record
    resolve
    config
    server
    validate
    channel
    request
    handlers
    results
    protocol
    reply
    error
    secrets
    background
    backoff
    warning
    opaque";

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn tokens(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// The first name of each path in `a::b`, or in `{a::b, c}`.
fn first_names(token: &TokenTree) -> Vec<String> {
    match token {
        TokenTree::Group(group) => {
            let tokens = tokens(group.stream());
            let paths = tokens.split(|token| is(token, ","));
            paths
                .filter_map(<[_]>::first)
                .flat_map(first_names)
                .collect()
        }
        name => vec![name.to_string()],
    }
}

/// The names that code takes from the crate's root, which is `depth` times `super` away from it.
fn names_from_root(code: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    for (index, token) in code.iter().enumerate() {
        let rest = &code[index..];
        let starts_with = |name: &str, times: usize| {
            let steps = rest.chunks_exact(3).take(times);
            steps
                .filter(|step| is(&step[0], name) && is(&step[1], ":"))
                .count()
                == times
        };
        // `$crate` is expanded in a user's crate.
        let is_in_macro = index > 0 && is(&code[index - 1], "$");
        if let TokenTree::Group(group) = token {
            let is_module = index > 1 && is(&code[index - 2], "mod");
            names_from_root(
                &tokens(group.stream()),
                depth + usize::from(is_module),
                names,
            );
        } else if starts_with("crate", 1) && !is_in_macro {
            names.extend(first_names(&rest[3]));
        } else if starts_with("super", depth) {
            names.extend(first_names(&rest[3 * depth]));
        }
    }
}

/// The module of each name that the root exports.
fn exports(source: &Path) -> BTreeMap<String, String> {
    let read = |file: &str| fs::read_to_string(source.join(file)).unwrap();
    let (root, typed) = (read("lib.rs"), read("typed/mod.rs"));
    let (_, typed_exports) = typed.split_once("mod public {").unwrap();
    let typed_exports = typed_exports
        .split("\n}")
        .next()
        .unwrap()
        .replace("super", "typed");
    let mut exports = BTreeMap::new();
    let code = tokens((root + &typed_exports).parse().unwrap());
    for statement in code.split(|token| is(token, ";")) {
        if let Some(at) = statement.iter().position(|token| is(token, "use")) {
            let names = first_names(statement.last().unwrap()).into_iter();
            exports.extend(names.map(|name| (name, statement[at + 1].to_string())));
        }
    }
    exports
}

/// Each import that does not run down `order`.
fn upward_imports(order: &[&str]) -> BTreeSet<String> {
    let source = Path::new(ROOT).join("runtime/src");
    let exports = exports(&source);
    let level = |module: &str| {
        let mut lines = order.iter();
        lines.position(|line| line.split_whitespace().any(|name| name == module))
    };
    let mut upward = BTreeSet::new();
    for file in sources(&source) {
        let path = file.strip_prefix(&source).unwrap().with_extension("");
        let modules = Vec::from_iter(
            path.iter()
                .map(|it| it.to_str().unwrap())
                .filter(|it| *it != "mod"),
        );
        if modules == ["lib"] {
            continue;
        }
        let own = level(modules[0]).unwrap_or_else(|| panic!("give `{}` a place", modules[0]));
        let code = tokens(fs::read_to_string(&file).unwrap().parse().unwrap());
        let mut names = BTreeSet::new();
        names_from_root(&code, modules.len(), &mut names);
        for name in &names {
            if level(exports.get(name).unwrap_or(name)).is_some_and(|level| level < own) {
                upward.insert(format!("{} imports {name}", modules.join("::")));
            }
        }
    }
    upward
}

#[test]
fn modules_import_only_downward() {
    assert_eq!(
        upward_imports(&Vec::from_iter(ORDER.lines())),
        BTreeSet::new()
    );
}

#[test]
fn an_upward_import_is_found_by_module_and_by_exported_name() {
    let upward = upward_imports(&Vec::from_iter(ORDER.lines().rev()));
    for import in [
        "pool imports session",
        "pool imports Server",
        "pages imports ReadyBuilder",
    ] {
        assert!(upward.contains(import), "no {import:?} in {upward:?}");
    }
}

#[test]
fn the_bridge_uses_nothing_hidden() {
    let files = sources(&Path::new(ROOT).join("bridge/src"));
    let mut hidden = files
        .iter()
        .filter(|file| fs::read_to_string(file).unwrap().contains("__private"));
    assert!(files.len() > 1);
    assert_eq!(hidden.next(), None);
}
