//! The MCP config files that editors and agents write.

mod entry;
mod env_file;
mod fields;
mod file;
mod limits;
mod locate;
mod neighbours;
mod place;
mod process;
mod remote;
mod repeated;
mod sections;
mod settings;
mod spellings;
mod syntax;

use mcp_bindgen_manifest::spec::Transport;

pub use entry::ConfiguredServer;
pub use file::ConfigFile;
pub(crate) use locate::file_of;

use crate::server::{ConfigEntry, Credential, Setting, Target};
use crate::{Error, Server};

/// Fills in `described` from its config entry. What the program has set takes precedence.
pub(crate) fn resolve(described: &Server, wanted: &ConfigEntry) -> Result<Server, Error> {
    let path = file_of(wanted, &described.variables)?;
    let file = ConfigFile::of(&path, &syntax::parse(&path)?);
    let mut server = file.named(&wanted.name)?.try_server(&described.variables)?;
    if let (Some(Transport::Sse), Target::Http(url)) = (described.spec.transport, &server.target) {
        server.target = Target::Sse(url.clone());
    }
    let is_replaced = |credential: &Credential| {
        matches!(credential, Credential::Token(_)) && described.has_header("authorization")
    };
    let configured = server.credential.filter(|it| !is_replaced(it));
    server.credential = described.credential.clone().or(configured);
    server.spec.overlay(described.spec.clone());
    server.options = described.options.clone();
    Ok(server.name(&described.name))
}
