//! `list`: what the manifests hold, and what it is called in Rust.

mod listing;
mod tool;

use serde_json::json;

use self::listing::Listing;
use super::args::ListArgs;
use super::drift::faults;
use super::target::Target;
use crate::error::{Error, Result};
use crate::verb::{CommandContext, Status};

pub(super) fn list(context: &CommandContext, args: &ListArgs) -> Result<Status> {
    let (terminal, names) = (context.options.terminal, args.name.as_slice());
    let (mut listings, mut errors) = (Vec::new(), Vec::new());
    if let Some(name) = &args.name {
        let (target, tool, rest) = Target::find(context, name, args.tool.as_slice(), &args.header)?;
        if let [extra, ..] = rest {
            return Err(Error::new(format!(
                "{name} names a tool already, so leave out {extra:?}"
            )));
        } else if let Some(tool) = tool {
            return tool::print(context, &target, tool, args.json);
        } else if target.is_unknown_to_rust() {
            match Listing::ask(context, &target) {
                // What the project knows of the server can still be shown.
                Err(error) if !target.entries.is_empty() => terminal.warn(error),
                listing => listings.push(listing?),
            }
        }
    }
    if listings.is_empty() {
        let project = context.project()?;
        let mut entries = project.select(names)?;
        if names.is_empty() {
            entries = project.entries.iter().collect();
        }
        errors = faults(project, names, terminal);
        let read = |entry| Listing::read(entry).map_err(|it| errors.push(it)).ok();
        listings.extend(entries.into_iter().filter_map(read));
    }
    match args.json {
        true => terminal.json(json!({
            "servers": Vec::from_iter(listings.iter().map(Listing::to_json))
        })),
        false => (listings.iter()).for_each(|it| it.print(!names.is_empty(), terminal)),
    }
    Error::if_any(errors).map(|()| Status::Fine)
}
