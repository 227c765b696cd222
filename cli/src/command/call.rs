//! `call`, and `call --learn`.

use std::{fs, io};

use mcp_bindgen::{ErrorKind, Manifest, Reply, Tool};
use mcp_bindgen_codegen::wraps_result;
use serde_json::{Value, json};

use super::args::CallArgs;
use super::{Context, Status};
use crate::error::{Error, Result};
use crate::fetch;
use crate::learn::Sample;
use crate::project::Entry;
use crate::sync::write_manifest;
use crate::terminal::{Terminal, shown};

pub(super) fn call(context: &Context, args: &CallArgs) -> Result<Status> {
    let terminal = context.options.terminal;
    let arguments = arguments(&args.args)?;
    let entries = context.project()?.named(&args.name)?;
    let manifest = entries[0].manifest();
    let unknown = match &manifest {
        Ok(manifest) => unknown_tool(entries[0], manifest, &args.tool),
        Err(error) => args.learn.then(|| error.clone()),
    };
    match unknown {
        // A call may be a write, so it is not made unless what was asked for can follow.
        Some(error) if args.learn => return Err(error),
        Some(error) => terminal.warn(error),
        None => {}
    }
    let server = entries[0].server(&context.options)?;
    let outcome = fetch::block_on(|| {
        fetch::with_connection(&args.name, server, terminal, async |connection| {
            let call = connection
                .call(&args.tool, arguments)
                .on_progress(move |progress| {
                    let total = progress
                        .total()
                        .map(|total| format!("/{total}"))
                        .unwrap_or_default();
                    terminal.status(
                        "Progress",
                        format!(
                            "{}{total} {}",
                            progress.progress(),
                            progress.message().unwrap_or_default()
                        ),
                    );
                });
            Ok(call.await)
        })
    });
    let reply = match outcome? {
        Ok(reply) => reply,
        Err(error) => {
            match error.reply() {
                Some(reply) if args.raw => terminal.json(whole(reply)),
                _ if args.json => terminal.json(json!({ "error": error })),
                _ => {}
            }
            if error.kind() != ErrorKind::Tool {
                return Err(error.into());
            }
            terminal.error(error);
            return Ok(Status::Finding);
        }
    };
    let result = whole(&reply);
    let schema = manifest
        .as_ref()
        .ok()
        .and_then(|manifest| manifest.output_schema(manifest.tool(&args.tool)?));
    if args.raw {
        terminal.json(result.clone());
    } else {
        print(&result, schema, args.json, terminal);
    }
    if args.learn {
        Error::if_any(
            entries
                .iter()
                .filter_map(|entry| learn(entry, &args.tool, &result, terminal).err()),
        )?;
    }
    Ok(Status::Fine)
}

fn unknown_tool(entry: &Entry, manifest: &Manifest, name: &str) -> Option<Error> {
    if manifest.tool(name).is_some() {
        return None;
    }
    let names = manifest.tools().iter().map(Tool::name);
    let nearest = names.min_by_key(|known| strsim::levenshtein(known, name));
    Some(Error::new(format!(
        "{} has no tool named {name:?}{}; if it is new, run `{}`",
        shown(&entry.manifest_path),
        nearest
            .map(|near| format!(" (the nearest is {near:?})"))
            .unwrap_or_default(),
        entry.sync_command()
    )))
}

fn whole(reply: &Reply) -> Value {
    serde_json::from_str(reply.as_json())
        .unwrap_or_else(|_| json!({ "content": [{ "type": "text", "text": reply.as_json() }] }))
}

fn arguments(given: &str) -> Result<Value> {
    let text = match given.strip_prefix('@') {
        Some(path) => fs::read_to_string(path),
        None if given == "-" => io::read_to_string(io::stdin()),
        None => Ok(given.to_owned()),
    };
    let text = text.map_err(|error| Error::new(format!("cannot read --args {given}: {error}")))?;
    match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err(Error::new(
            r#"--args must be a JSON object, such as '{"id": 1}'"#,
        )),
        Err(error) => Err(Error::new(format!(
            r#"--args is not valid JSON: {error}; write it like '{{"id": 1}}'"#
        ))),
    }
}

/// Prints what a typed call would give.
fn print(result: &Value, schema: Option<&Value>, json: bool, terminal: Terminal) {
    let blocks = result["content"].as_array().map_or(&[][..], Vec::as_slice);
    let texts: Vec<_> = blocks
        .iter()
        .filter_map(|block| block["text"].as_str())
        .collect();
    // With no schema, text is shown as it is, unless the reader wants JSON and that is all there is.
    let typed = schema.is_some() || !result["structuredContent"].is_null();
    let sample =
        Sample::of(result).filter(|sample| typed || (json && sample.blocks() == blocks.len()));
    if let Some(mut value) = sample.map(Sample::into_value) {
        let inner = value
            .get_mut("result")
            .filter(|_| schema.is_some_and(wraps_result))
            .map(Value::take);
        match inner.unwrap_or(value) {
            Value::String(text) if !json => terminal.text(&text),
            value => terminal.json(value),
        }
    } else if json {
        terminal.json(if texts.len() == blocks.len() {
            texts.join("\n").into()
        } else {
            blocks.into()
        });
    } else {
        for block in blocks {
            let text = |pointer| block.pointer(pointer).and_then(Value::as_str);
            let about = ["/type", "/mimeType", "/uri", "/resource/uri"]
                .into_iter()
                .filter_map(text);
            let label = format!("[{}]", Vec::from_iter(about).join(" "));
            terminal.text(text("/text").or(text("/resource/text")).unwrap_or(&label));
        }
    }
}

fn learn(entry: &Entry, tool: &str, result: &Value, terminal: Terminal) -> Result<()> {
    // Read again, since a call takes time in which the file may have been edited.
    let mut manifest = entry.manifest()?;
    if manifest
        .tool(tool)
        .is_some_and(|tool| tool.output_schema().is_some())
    {
        terminal.warn(format!(
            "nothing was learned: the server gives {tool} a schema of its own"
        ));
        return Ok(());
    }
    let Some(sample) = Sample::of(result) else {
        terminal.warn(format!(
            "nothing was learned: the reply of {tool} is not JSON, so it stays a `Reply`"
        ));
        return Ok(());
    };
    let (before, path) = (manifest.learned.get(tool), shown(&entry.manifest_path));
    let after = sample.teach(before.cloned());
    if before == Some(&after) {
        terminal.status(
            "Unchanged",
            format!("{path}: the reply fits what was learned of {tool}"),
        );
        return Ok(());
    }
    manifest.learned.insert(tool.into(), after);
    write_manifest(&entry.manifest_path, &manifest)?;
    terminal.status(
        "Learned",
        format!("the result of {tool}; review it under \"learned\" in {path}"),
    );
    Ok(())
}
