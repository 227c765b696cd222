//! The server's tools, and what calls need to know of them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use mcp_bindgen_manifest::MAX_TOOLS;
use serde_json::Value;

use super::{Session, verify};
use crate::error::Recovery;
use crate::server::Target;
use crate::wire::Params;
use crate::{Era, Error, ErrorKind, Manifest, ServerInfo, Tool, Verify};

/// What one listing showed.
pub(super) struct Findings {
    /// How many changes the server had announced before it.
    generation: u64,
    with_header_arguments: HashSet<String>,
    /// The tools that no longer match the manifest, and how.
    broken: HashMap<String, String>,
}

impl Session {
    /// Every tool, in the server's order.
    pub(crate) async fn tools(&self) -> Result<Vec<Tool>, Error> {
        self.subscribe_if_wanted().await;
        let mut tools = Vec::new();
        let mut names = HashSet::new();
        let mut cursors = HashSet::new();
        let mut cursor = None;
        loop {
            let mut page = self.page(cursor.as_deref()).await?;
            let Some(Value::Array(entries)) = page.get_mut("tools").map(Value::take) else {
                return Err(fault("its answer to `tools/list` has no list of tools"));
            };
            for entry in entries {
                match Tool::from_json(entry) {
                    Some(tool) if names.insert(tool.name().to_owned()) => tools.push(tool),
                    Some(_) => {}
                    None => tracing::warn!("skipped a listed tool that has no name"),
                }
            }
            if tools.len() > MAX_TOOLS || cursors.len() > MAX_TOOLS {
                let limit = format!("its list is over the limit of {MAX_TOOLS} tools or pages");
                return Err(fault(&limit));
            }
            // An empty cursor is a cursor. One that comes round again can bring nothing new.
            match page["nextCursor"].as_str() {
                Some(next) if cursors.insert(next.to_owned()) => cursor = Some(next.to_owned()),
                _ => return Ok(tools),
            }
        }
    }

    async fn page(&self, cursor: Option<&str>) -> Result<Value, Error> {
        let params = Params {
            cursor,
            ..Params::default()
        };
        let page = self
            .request("tools/list", params, &AtomicBool::new(false))
            .await;
        // No tool runs, whatever becomes of a listing.
        page.and_then(|page| page.value())
            .map_err(|error| error.with_may_have_run(false))
    }

    pub(crate) async fn manifest(&self) -> Result<Manifest, Error> {
        let secrets = &self.context.secrets;
        let prose = |text: &String| {
            let mut text = text.clone();
            secrets.mask_prose(&mut text);
            text
        };
        let tools = self.tools().await?.into_iter().filter_map(|tool| {
            let mut json = Value::Object(tool.as_json().clone());
            secrets.mask_prose_in(&mut json);
            Tool::from_json(json)
        });
        let mut manifest = Manifest::new(tools.collect());
        if let Some(info) = self.service.peer_info() {
            manifest.instructions = info.instructions.clone();
            manifest.server = info.server_info.as_ref().map(|theirs| {
                let mut server = ServerInfo::default();
                server.name = prose(&theirs.name);
                server.version = prose(&theirs.version);
                server.title = theirs.title.as_ref().map(prose);
                server
            });
        }
        Ok(manifest)
    }

    /// Does what must come before a call of `tool`. Returns whether its arguments go in headers.
    ///
    /// rmcp learns which do from a listing on the same transport, so there has to be one first
    /// unless the caller knows that the tool has none.
    pub(crate) async fn prepare(&self, tool: &str, may_have_headers: bool) -> Result<bool, Error> {
        self.subscribe_if_wanted().await;
        let server = self.context.server();
        let uses_headers =
            self.era == Era::Modern && matches!(server.endpoint.target, Target::Http(_));
        let is_denying = server.options.verify == Some(Verify::Deny);
        if server.options.verify.is_none() && !(uses_headers && may_have_headers) {
            return Ok(false);
        }
        // Boxed, so that the many calls which need no listing do not carry its state.
        let findings = match Box::pin(self.findings()).await {
            Ok(findings) => findings,
            Err(error) if is_denying || would_fail_a_call_too(&error) => return Err(error),
            // A server that cannot list may still take the call.
            Err(_) => return Ok(false),
        };
        match findings.broken.get(tool) {
            Some(changes) if is_denying => Err(verify::refusal(changes)),
            _ => Ok(uses_headers && findings.with_header_arguments.contains(tool)),
        }
    }

    pub(super) async fn findings(&self) -> Result<Arc<Findings>, Error> {
        let mut cached = self.findings.lock().await;
        let generation = *self.channel.exchange.tool_changes.borrow();
        if let Some(findings) = cached.as_ref().filter(|old| old.generation == generation) {
            return Ok(Arc::clone(findings));
        }
        let live = Manifest::new(self.tools().await?);
        let with_headers = live
            .tools()
            .iter()
            .filter(|tool| tool.has_header_arguments());
        let findings = Findings {
            generation,
            with_header_arguments: with_headers.map(|tool| tool.name().to_owned()).collect(),
            broken: verify::broken_tools(&self.context, &live)?,
        };
        Ok(Arc::clone(cached.insert(Arc::new(findings))))
    }

    /// Notes that the tools are not what we thought, though the server has not said so.
    pub(crate) fn distrust_listing(&self) {
        let changes = &self.channel.exchange.tool_changes;
        changes.send_modify(|count| *count += 1);
    }
}

fn would_fail_a_call_too(error: &Error) -> bool {
    match error.recovery() {
        Recovery::Reconnect => true,
        Recovery::Wait(asked) if !asked.is_zero() => true,
        _ => error.needs_login() || matches!(error.kind(), ErrorKind::Config | ErrorKind::Connect),
    }
}

fn fault(message: &str) -> Error {
    Error::new(ErrorKind::Protocol, message)
}
