//! The files from which an entry takes variables: its `envFile`, and each `${file:path}`.

use std::path::PathBuf;

use mcp_bindgen_manifest::dotenv;

use super::fields::{Fault, Fields};
use super::syntax;
use crate::secrets::Secrets;
use crate::server::{Server, Source, Variables};

/// The variables in the entry's `envFile`. As in VS Code, nothing is substituted in them.
pub(super) fn read(
    server: &str,
    fields: Fields<'_>,
    source: &Source,
    variables: &Variables,
) -> Result<Vec<(String, String)>, Fault> {
    let Some(path) = fields.text(&["envFile"])? else {
        return Ok(Vec::new());
    };
    let fault = |error: crate::Error| format!("`envFile`: {}", error.message());
    let path = variables
        .expander(&Secrets::default())
        .os_string(&source.path(&path));
    let path = PathBuf::from(path.map_err(fault)?);
    let (assignments, skipped) = dotenv::parse(&syntax::read_text(&path).map_err(fault)?);
    for (line, cause) in skipped {
        tracing::warn!(server, "{}:{line}: skipped, since {cause}", path.display());
    }
    Ok(Vec::from_iter(
        assignments.into_iter().map(|it| (it.name, it.value)),
    ))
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
