//! Whether code that was written against one version of a tool still compiles against another.

mod surface;

use mcp_bindgen_manifest::Manifest;

use crate::schema::Side;
use surface::Surface;

/// The generated items of `tool` that are gone or have other types in `new`, in words: first those
/// of its arguments, then those of its result.
///
/// Additions and wording are not listed, so empty lists mean that existing code still compiles.
/// `None` unless both manifests have the tool.
pub fn rust_changes(old: &Manifest, new: &Manifest, tool: &str) -> Option<[Vec<String>; 2]> {
    let surface = |manifest: &Manifest| {
        let tool = manifest.tool(tool)?;
        Some(Surface::new(
            tool.input_schema(),
            manifest.output_schema(tool),
        ))
    };
    let (before, after) = (surface(old)?, surface(new)?);
    let (mut input, mut output) = (Vec::new(), Vec::new());
    for (name, (side, was)) in &before.items {
        let owner = name.split_once("::").map(|(owner, _)| owner);
        let change = match after.text(name) {
            Some(now) if now == was => continue,
            _ if owner.is_some_and(|owner| before.text(owner) != after.text(owner)) => continue,
            Some(now) => format!("`{name}` was `{was}`, and is `{now}`"),
            None => format!("`{name}` is gone"),
        };
        match side {
            Side::Input => input.push(change),
            Side::Output => output.push(change),
        }
    }
    let required = after.required.iter();
    let newly = required.filter(|(wire, _)| !before.required.contains_key(*wire));
    input.extend(newly.map(|(_, setter)| format!("`Builder::call` needs `{setter}` first")));
    Some([input, output])
}

#[cfg(test)]
mod tests;
