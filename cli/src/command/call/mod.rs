//! `call`: one tool, with arguments from the command line.

mod arguments;
mod binary;
mod spelling;
mod value;

use std::pin::pin;
use std::time::Duration;

use mcp_bindgen::{Connection, ErrorKind, Progress, Reply, Tool};
use serde_json::json;

use super::args::CallArgs;
use super::target::{Target, tool_named};
use crate::error::{Error, Result};
use crate::output::Schema;
use crate::terminal::{Terminal, shown};
use crate::verb::{CommandContext, Status};
use crate::{fetch, learn, output, usage};
use arguments::Arguments;

/// How long to wait for a tool list that only helps to find mistakes, once the server has answered.
const LISTING_PATIENCE: Duration = Duration::from_secs(2);

type Outcome<T> = Result<T, mcp_bindgen::Error>;

pub(super) fn call(context: &CommandContext, args: &CallArgs) -> Result<Status> {
    let terminal = context.options.terminal;
    let (target, tool, words) = Target::find(context, &args.name, &args.words, &args.header)?;
    let name = tool.ok_or_else(|| Error::new("name a tool: `call SERVER TOOL [key=value…]`"))?;
    let given = Arguments::read(&args.args, words)?;
    let manifest = target.manifest();
    let unknown = match &manifest {
        Ok(manifest) => {
            let entry = target.entries[0];
            let found = tool_named(manifest.tools(), name, &shown(&entry.manifest_path));
            let remedy = format!("if it is new, run `{}`", entry.sync_command());
            found.err().map(|it| Error::new(format!("{it}; {remedy}")))
        }
        Err(error) => args.learn.then(|| error.clone()),
    };
    match unknown {
        // A call may be a write, so it is not made unless what was asked for can follow.
        Some(error) if args.learn => return Err(error),
        Some(error) if !given.has_pairs() => terminal.warn(error),
        _ => {}
    }
    if let Some(folder) = &args.output {
        binary::prepare(folder)?;
    }
    let server = target.server(&context.options)?;
    let recorded = manifest.as_ref().ok().and_then(|it| it.tool(name));
    let work = async |connection: &Connection| {
        let call = Call {
            connection,
            server: &target.name,
            name,
            recorded,
            terminal,
        };
        call.make(&given).await
    };
    let outcome = fetch::block_on(|| fetch::with_connection(&target.name, server, terminal, work));
    let (reply, listed) = match outcome? {
        Ok(answered) => answered,
        Err(error) => return failed(error, args, terminal),
    };
    let schema = recorded.and_then(|tool| manifest.as_ref().ok()?.output_schema(tool));
    // Whether a list came in time must not change what a call with JSON arguments prints.
    let listed = listed.filter(|_| given.has_pairs());
    let schema = schema.or(listed.as_ref().and_then(Tool::output_schema));
    let is_plain = !args.json && schema.is_none() && reply.structured().is_none();
    let schema = match (schema, recorded.or(listed.as_ref())) {
        (Some(schema), _) => Schema::Given(schema),
        (None, Some(_)) => Schema::Absent,
        (None, None) => Schema::Unknown,
    };
    let folder = args.output.as_deref();
    let saved = match args.raw || (args.json && folder.is_none()) {
        true => None,
        false => binary::save(&reply, name, folder, terminal)?,
    };
    match (reply.templated_json(), saved) {
        _ if args.raw => terminal.json_text(reply.as_json()),
        (Some(Err(error)), _) => return failed(error, args, terminal),
        (Some(Ok(json)), _) => {
            let others = reply.content().iter().filter(|it| it.as_text().is_none());
            others.for_each(|block| terminal.aside(&block.to_string()));
            terminal.json_text(&json);
        }
        (None, Some(saved)) if is_plain => terminal.text(&saved.text),
        (None, Some(saved)) => output::print(&saved.reply, schema, args.json, terminal),
        (None, None) => output::print(&reply, schema, args.json, terminal),
    }
    if args.learn {
        let learn =
            |entry: &&_| learn::from_reply(entry, name, given.json(), &reply, terminal).err();
        Error::if_any(target.entries.iter().filter_map(learn))?;
    }
    Ok(Status::Fine)
}

struct Call<'a> {
    connection: &'a Connection,
    server: &'a str,
    name: &'a str,
    /// The tool in the manifest.
    recorded: Option<&'a Tool>,
    terminal: Terminal,
}

impl Call<'_> {
    /// The outer error is a mistake on the command line. With the reply comes the tool as it is
    /// listed now, if the server had to be asked.
    async fn make(&self, given: &Arguments<'_>) -> Result<Outcome<(Reply, Option<Tool>)>> {
        let (name, terminal) = (self.name, self.terminal);
        let unknown_keys = |tool| spelling::unknown_keys(given.json(), &usage::schema(tool), name);
        let tools = if given.has_pairs() {
            self.connection.tools().await.map(Some)
        } else if *given.json() == json!({})
            || self.recorded.is_some_and(|it| unknown_keys(it).is_empty())
        {
            Ok(None)
        } else {
            self.tools_if_quick().await
        };
        let tools = match tools {
            Ok(tools) => tools,
            Err(error) => return Ok(Err(error.with_tool(name))),
        };
        let listed = tools.as_deref().map(|it| tool_named(it, name, self.server));
        // A server may have tools that it does not list, and JSON arguments need no schema.
        let listed = match listed {
            Some(Err(error)) if given.has_pairs() => return Err(error),
            listed => listed.and_then(Result::ok),
        };
        let unknown = listed.or(self.recorded).into_iter().flat_map(unknown_keys);
        let (misspelt, others): (Vec<_>, Vec<_>) = unknown.partition(|key| key.is_misspelt);
        Error::if_any(misspelt.into_iter().map(|key| Error::new(key.message)))?;
        others.iter().for_each(|key| terminal.warn(&key.message));

        let call = self.connection.call(name, given.typed(listed)?);
        let outcome = call.on_progress(move |it| report(&it, terminal)).await;
        let kind = outcome.as_ref().err().map(mcp_bindgen::Error::kind);
        if matches!(kind, Some(ErrorKind::Tool | ErrorKind::Protocol))
            && listed.or(self.recorded).is_none()
            && let Ok(Some(tools)) = self.tools_if_quick().await
            && let Err(error) = tool_named(&tools, name, self.server)
        {
            terminal.warn(error);
        }
        Ok(outcome.map(|reply| (reply, listed.cloned())))
    }

    /// Fails only if the server cannot be reached: one whose list is slow or broken may still take calls.
    async fn tools_if_quick(&self) -> Outcome<Option<Vec<Tool>>> {
        let is_connected = || self.connection.era().is_some();
        let mut tools = pin!(self.connection.tools());
        loop {
            let was_connected = is_connected();
            match tokio::time::timeout(LISTING_PATIENCE, &mut tools).await {
                Ok(Err(error)) if !is_connected() => return Err(error),
                Ok(tools) => return Ok(tools.ok()),
                Err(_) if was_connected => return Ok(None),
                Err(_) => {}
            }
        }
    }
}

fn report(progress: &Progress, terminal: Terminal) {
    let total = progress.total().map(|total| format!("/{total}"));
    let (total, message) = (total.unwrap_or_default(), progress.message().unwrap_or(""));
    let done = progress.progress();
    terminal.status("Progress", format!("{done}{total} {message}"));
}

fn failed(error: mcp_bindgen::Error, args: &CallArgs, terminal: Terminal) -> Result<Status> {
    match error.reply() {
        Some(reply) if args.raw => terminal.json_text(reply.as_json()),
        _ if args.json => terminal.json(json!({ "error": error })),
        Some(reply) if error.kind() == ErrorKind::Decode => terminal.text(&reply.to_string()),
        _ => {}
    }
    if error.kind() != ErrorKind::Tool && error.reply().is_none() {
        return Err(error.into());
    }
    terminal.error(error);
    Ok(Status::Finding)
}
