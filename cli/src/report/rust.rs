//! Finds the changes that are harmless on the wire, and yet may stop the program compiling.

use std::collections::BTreeMap;

use mcp_bindgen_codegen::{Declaration, rust_changes};
use mcp_bindgen_manifest::{Change, Manifest, Reach, Verdict};

use super::{Report, Row};

/// Marks each new tool that takes another's Rust name.
pub(super) fn mark_renames(
    report: &mut Report,
    declarations: &[&Declaration],
    old: &Manifest,
    new: &Manifest,
) {
    let is_whole_tool = |row: &&mut Row| row.change.path().is_empty();
    let mut rivals: Vec<_> = report.rows.iter_mut().filter(is_whole_tool).collect();
    if rivals.is_empty() {
        return;
    }
    for declaration in declarations {
        for (tool, item) in renamed(declaration, old, new) {
            for rival in rivals.iter_mut().filter(|row| !row.change.is_breaking()) {
                rival.alters_rust |= letters(rival.change.tool().unwrap_or("")).eq(letters(&tool));
            }
            let items = report.rust.entry(tool).or_default();
            items.extend((!items.contains(&item)).then_some(item));
        }
    }
}

/// Marks those of one tool's rows that are to blame, and returns what changed in its code.
pub(super) fn mark_tool(
    rows: &mut [Row],
    old: &Manifest,
    new: &Manifest,
) -> Option<(String, Vec<String>)> {
    let tool = rows.first()?.change.tool()?.to_owned();
    let changed = [0, 1].map(|side| rows.iter().any(|row| side_of(&row.change) == Some(side)));
    if !changed.contains(&true) {
        return None;
    }
    let items = rust_changes(old, new, &tool)?;
    for side in (0..2).filter(|&side| !items[side].is_empty()) {
        // The two sides share their type names, so one can take a name from the other.
        let cause = Some(if changed[side] { side } else { 1 - side });
        blame(
            rows.iter_mut()
                .filter(|row| side_of(&row.change) == cause)
                .collect(),
        );
    }
    Some((tool, items.concat())).filter(|(_, items)| !items.is_empty())
}

/// The schema whose shape changed, in the order of `rust_changes`.
fn side_of(change: &Change) -> Option<usize> {
    match change.path().split(['.', '[']).next() {
        _ if change.verdict() == Verdict::Wording => None,
        Some("input") => Some(0),
        Some("output" | "learned") => Some(1),
        _ => None,
    }
}

/// An addition is to blame only when nothing else can be, as a sibling beside `result` is.
fn blame(rows: Vec<&mut Row>) {
    let weight = |row: &Row| (row.change.reach(), row.change.is_breaking());
    let Some((reach, breaks)) = rows.iter().map(|row| weight(row)).max() else {
        return;
    };
    for row in rows {
        row.alters_rust = weight(row) == (reach, false) && (!breaks || reach == Reach::Types);
    }
}

/// A new tool whose name collapses into an old one's takes the plain Rust name from both.
fn renamed(declaration: &Declaration, old: &Manifest, new: &Manifest) -> Vec<(String, String)> {
    let [before, after] = [old, new].map(|manifest| {
        let bound = declaration.select(manifest).unwrap_or_default();
        bound
            .iter()
            .map(|bound| (bound.tool().name(), bound.rust_name()))
            .collect::<BTreeMap<_, _>>()
    });
    let renamed = before.into_iter().filter_map(|(tool, was)| {
        let is = after.get(tool).filter(|is| **is != was)?;
        Some((tool.to_owned(), format!("`{was}` is now `{is}`")))
    });
    renamed.collect()
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
}
