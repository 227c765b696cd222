//! Whether code that was written against one version of a tool still compiles against another.

mod surface;
mod unified;

use mcp_bindgen_manifest::Manifest;

use crate::schema::TypeOptions;
use surface::Surface;

impl TypeOptions {
    /// The items of a tool that are gone or have other types, in words: first those of its
    /// arguments, then those of its result. Additions and wording are not listed.
    ///
    /// Empty lists mean that existing code still compiles. `None` unless both manifests have the tool.
    pub fn rust_changes(
        &self,
        old: &Manifest,
        new: &Manifest,
        tool: &str,
    ) -> Option<[Vec<String>; 2]> {
        let surface = |manifest: &Manifest| {
            let tool = manifest.tool(tool)?;
            let output = manifest.output_schema(tool);
            Some(Surface::new(tool.input_schema(), output, self))
        };
        Some(items(&surface(old)?, &surface(new)?))
    }

    /// Whether `formats` has a type for strings of this format.
    pub fn has_format(&self, format: &str) -> bool {
        self.formats.iter().any(|it| it.name == format)
    }
}

fn items(before: &Surface, after: &Surface) -> [Vec<String>; 2] {
    let mut changes = [Vec::new(), Vec::new()];
    for (name, (side, was)) in &before.items {
        let owner = name.split_once("::").map(|(owner, _)| owner);
        changes[*side as usize].push(match after.text(name) {
            Some(now) if now == was => continue,
            _ if owner.is_some_and(|owner| before.text(owner) != after.text(owner)) => continue,
            Some(now) => format!("`{name}` was `{was}`, and is `{now}`"),
            None => format!("`{name}` is gone"),
        });
    }
    for (end, (side, needs)) in &after.needs {
        let Some((_, needed)) = before.needs.get(end) else {
            continue;
        };
        let newly = needs.iter().filter(|(wire, _)| !needed.contains_key(*wire));
        changes[*side as usize].extend(newly.map(|(_, it)| format!("`{end}` needs `{it}` first")));
    }
    changes
}

#[cfg(test)]
mod tests;
