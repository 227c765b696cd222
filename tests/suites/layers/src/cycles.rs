//! Modules that import each other, directly or through others.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::Import;

/// Every import that is part of a cycle, among files or among the folders that hold them.
pub fn cycles(imports: &BTreeSet<Import>) -> Vec<String> {
    let mut graph = BTreeMap::<String, BTreeSet<String>>::new();
    for (from, to) in imports.iter().map(siblings) {
        graph.entry(from).or_default().insert(to);
    }
    let cyclic = imports.iter().filter(|import| {
        let (from, to) = siblings(import);
        reachable(&graph, &to).contains(&from)
    });
    cyclic
        .map(|Import { from, to }| format!("{from} imports {to}"))
        .collect()
}

/// The two sides, each cut off where their paths part. A folder's own file is its child `mod`.
fn siblings(import: &Import) -> (String, String) {
    let [from, to] = [&import.from, &import.to].map(|module| {
        let names = module.split("::").filter(|name| !name.is_empty());
        Vec::from_iter(names.chain(["mod"]))
    });
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    (from[..=shared].join("::"), to[..=shared].join("::"))
}

fn reachable<'a>(
    graph: &'a BTreeMap<String, BTreeSet<String>>,
    start: &'a String,
) -> BTreeSet<&'a String> {
    let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
    while let Some(module) = open.pop() {
        if seen.insert(module) {
            open.extend(graph.get(module).into_iter().flatten());
        }
    }
    seen
}
