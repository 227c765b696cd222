//! The files from which an entry takes variables: its `envFile`, and each `${file:path}`.

use std::path::PathBuf;

use mcp_bindgen_manifest::dotenv;

use super::fields::{Fault, Fields};
use super::syntax;
use crate::server::{Server, Source};

/// The variables in the entry's `envFile`. As in VS Code, nothing is substituted in them.
pub(super) fn read(
    fields: Fields<'_>,
    source: &Source,
    server: &mut Server,
) -> Result<Vec<(String, String)>, Fault> {
    let Some(path) = fields.text(&["envFile"])?.map(|path| source.path(&path)) else {
        return Ok(Vec::new());
    };
    server.variables.in_other_keys = path.variables();
    let fault = |error: crate::Error| format!("`envFile`: {}", error.message());
    let path = PathBuf::from(server.variables.expand(&path).map_err(fault)?);
    let (assignments, skipped) = dotenv::parse(&syntax::read_text(&path).map_err(fault)?);
    for (line, cause) in skipped {
        let server = &server.name;
        tracing::warn!(server, "{}:{line}: skipped, since {cause}", path.display());
    }
    let found = Vec::from_iter(assignments.into_iter().map(|it| (it.name, it.value)));
    server.variables.from_file.extend(found.iter().cloned());
    Ok(found)
}

/// Gives each `${file:path}` in the server's keys that file's text.
pub(super) fn read_referenced(source: &Source, server: &mut Server) -> Result<(), Fault> {
    for name in server.spec.variables() {
        if let Some((folder, rest)) = name.strip_prefix("file:").map(|it| source.start_of(it)) {
            let text = syntax::read_text(&folder.join(rest));
            let text = text.map_err(|error| error.message().to_owned())?;
            server
                .variables
                .from_file
                .insert(name, text.trim().to_owned());
        }
    }
    Ok(())
}
