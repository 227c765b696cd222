//! Finds what changes mean for the generated code. Some are harmless on the wire, and yet stop the
//! program compiling.

use std::collections::BTreeMap;

use mcp_bindgen_codegen::{Declaration, TypeOptions};
use mcp_bindgen_manifest::{Change, Manifest, Reach, Verdict};

use super::row::Row;

/// Marks each new tool that takes another's Rust name.
pub(super) fn mark_renames(
    rows: &mut [Row],
    altered: &mut BTreeMap<String, Vec<String>>,
    declarations: &[&Declaration],
    old: &Manifest,
    new: &Manifest,
) {
    let is_whole_tool = |row: &&mut Row| row.change.path().is_empty();
    let mut rivals: Vec<_> = rows.iter_mut().filter(is_whole_tool).collect();
    if rivals.is_empty() {
        return;
    }
    for declaration in declarations {
        for (tool, item) in renamed(declaration, old, new) {
            for rival in rivals.iter_mut().filter(|row| !row.change.is_breaking()) {
                rival.alters_rust |= letters(rival.change.tool().unwrap_or("")).eq(letters(&tool));
            }
            add_new((altered.entry(tool).or_default(), vec![item]));
        }
    }
}

/// Adds the types that are no longer merged.
pub(super) fn add_unified(
    rows: &[Row],
    altered: &mut BTreeMap<String, Vec<String>>,
    declarations: &[&Declaration],
    old: &Manifest,
    new: &Manifest,
) {
    if rows
        .iter()
        .all(|row| row.change.verdict() == Verdict::Wording)
    {
        return;
    }
    for (tool, item) in declarations
        .iter()
        .flat_map(|it| it.unified_changes(old, new))
    {
        add_new((altered.entry(tool).or_default(), vec![item]));
    }
}

/// Marks those of one tool's rows that are to blame, and returns what changed in its code.
/// `bindings` has each declaration that binds it.
pub(super) fn mark_tool(
    rows: &mut [Row],
    bindings: &[&TypeOptions],
    old: &Manifest,
    new: &Manifest,
) -> Option<(String, Vec<String>)> {
    let tool = rows.first()?.change.tool()?.to_owned();
    let changed = [0, 1].map(|side| rows.iter().any(|row| side_of(&row.change) == Some(side)));
    if !changed.contains(&true) {
        return None;
    }
    let mut items = [Vec::new(), Vec::new()];
    for options in bindings {
        let changes = options.rust_changes(old, new, &tool)?;
        items.iter_mut().zip(changes).for_each(add_new);
        for row in rows
            .iter_mut()
            .filter(|row| drops_format(&row.change, options))
        {
            row.change.set_breaking();
        }
    }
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

/// Two declarations of one server often find the same changes.
fn add_new<T: PartialEq>((all, mut found): (&mut Vec<T>, Vec<T>)) {
    found.retain(|it| !all.contains(it));
    all.append(&mut found);
}

/// Whether a result no longer promises a format that the program decodes as a type of its own.
fn drops_format(change: &Change, options: &TypeOptions) -> bool {
    let before = change.before().and_then(|format| format.as_str());
    side_of(change) == Some(1)
        && change.summary().starts_with("format ")
        && before.is_some_and(|format| options.has_format(format))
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
