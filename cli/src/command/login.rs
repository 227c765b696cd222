//! `login` and `logout`.

use mcp_bindgen::Server;

use crate::error::Result;
use crate::fetch::block_on;
use crate::verb::{CommandContext, Status};

pub(super) fn login(context: &CommandContext, name: &str) -> Result<Status> {
    let server = server(context, name)?;
    block_on(|| server.login())?;
    context
        .options
        .terminal
        .status("Logged in", format!("to {name}"));
    Ok(Status::Fine)
}

pub(super) fn logout(context: &CommandContext, name: &str) -> Result<Status> {
    let (server, terminal) = (server(context, name)?, context.options.terminal);
    if block_on(|| server.logout())? {
        terminal.status("Logged out", format!("of {name}"));
    } else {
        terminal.status("Unchanged", format!("no login to {name} was stored"));
    }
    Ok(Status::Fine)
}

fn server(context: &CommandContext, name: &str) -> Result<Server> {
    context.project()?.named(name)?[0].server(&context.options)
}
