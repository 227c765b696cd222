//! `remove`, which undoes `add`.

use mcp_bindgen::ConfigFile;

use super::{add, config_file};
use crate::error::{Error, Result};
use crate::similar::nearest;
use crate::terminal::shown;
use crate::verb::{CommandContext, Status};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The server's name in the config file
    name: String,
}

pub(super) fn run(Args { name }: Args, context: &CommandContext) -> Result<Status> {
    let (path, terminal) = (add::file_to_change(context)?, context.options.terminal);
    let entries = context.project().into_iter().flat_map(|it| &it.entries);
    let entries = Vec::from_iter(entries.filter(|entry| entry.is_named(&name)));
    let declared = entries.iter().flat_map(|entry| entry.sites());
    let declared = Vec::from_iter(declared.filter_map(|site| site.location.as_deref()));
    if !path.exists() || !config_file::remove(&path, &name)? {
        let file = ConfigFile::read(&path).ok();
        let known = file.iter().flat_map(ConfigFile::servers);
        let advice = match declared.first() {
            Some(place) => format!("; it is declared at {place}"),
            None => nearest(&name, known.map(|server| server.name())),
        };
        let path = shown(&path);
        return Err(Error::new(format!(
            "{path} has no server named {name:?}{advice}"
        )));
    }
    terminal.status("Removed", format!("{name} from {}", shown(&path)));
    for place in declared {
        terminal.warn(format!("{place} still declares it"));
    }
    // A manifest may hold learned types, which nothing could fetch again.
    for entry in entries.iter().filter(|it| it.manifest_path.exists()) {
        terminal.status("Kept", shown(&entry.manifest_path));
    }
    Ok(Status::Fine)
}
