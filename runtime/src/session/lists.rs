//! Reads a server's lists to their last page.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use mcp_bindgen_manifest::MAX_TOOLS;
use serde_json::{Map, Value};

use super::Session;
use crate::background::{self, lock};
use crate::channel::Purpose;
use crate::error::Plain;
use crate::protocol::header::HeaderArgument;
use crate::protocol::{List, Topic, code};
use crate::request::{Hints, OutgoingRequest};
use crate::results::take_list;
use crate::{Error, ErrorKind, Tool};

const MAX_PAGES: usize = 10_000;

/// A server that filters after it pages may send some pages with nothing new, but not this many.
const MAX_EMPTY_PAGES_IN_A_ROW: usize = 1_000;

/// How long after its handshake a server that lists no tools is given to announce some.
const START_UP: Duration = Duration::from_secs(2);

/// The least time that a list counts as fresh, and the time for one that its server says is stale
/// at once and whose changes it does not announce.
const SHORTEST_TTL: Duration = Duration::from_secs(1);
const DEFAULT_TTL: Duration = Duration::from_secs(30);

impl Session {
    /// Every entry, in the server's order. `request` has what the caller adds to each page's.
    pub(crate) async fn list(
        &self,
        list: List,
        request: OutgoingRequest<'_>,
        purpose: &Purpose,
    ) -> Result<Vec<Value>, Error> {
        // No tool runs, whatever becomes of a listing.
        let read = async || {
            let entries = self.read_pages(list, request, purpose).await;
            entries.map_err(|error| error.with_may_have_run(false))
        };
        if list != List::TOOLS {
            return read().await;
        }
        let mut announcements = self.handler.tool_announcements.subscribe();
        let mut tools = read().await?;
        // Some servers register their tools just after the handshake.
        if tools.is_empty()
            && self.greeting.announces_changes(Topic::Tools)
            && let Some(left) = START_UP.checked_sub(self.opened_at.elapsed())
        {
            background::within(left, announcements.changed()).await;
            tools = read().await?;
        }
        if self.sends_header_arguments() {
            tools.retain(|tool| self.has_valid_header_arguments(tool));
        }
        let hints = |tool: &Value| {
            let outline =
                serde_json::json!({ "name": tool["name"], "annotations": tool["annotations"] });
            Tool::from_json(outline).map(|tool| (tool.name().to_owned(), Hints::of(&tool)))
        };
        *lock(&self.identity.hints) = tools.iter().filter_map(hints).collect();
        Ok(tools)
    }

    async fn read_pages(
        &self,
        list: List,
        request: OutgoingRequest<'_>,
        purpose: &Purpose,
    ) -> Result<Vec<Value>, Error> {
        let byte_limit = self.identity.spec().max_message_bytes();
        let (mut entries, mut bytes, mut ttl) = (Vec::new(), 0, None::<u64>);
        let (mut ids, mut cursors) = (HashSet::new(), HashSet::new());
        let (mut added, mut empty_pages) = (Map::new(), 0);
        loop {
            let mut request: OutgoingRequest<'_> = request;
            request.added = Some(&added);
            let reply = match self.peer.request(request, purpose.clone()).await {
                Ok(reply) => reply,
                Err(error) if self.means_no_more(list, added.get("cursor"), &error) => break,
                Err(error) => return Err(error),
            };
            bytes += reply.as_json().len();
            if bytes > byte_limit {
                let setter = "which `Server::max_message_bytes` sets";
                return Err(over_limit(list, format!("{byte_limit} bytes, {setter}")));
            }
            let mut page: Value = reply.parse()?;
            let listed = take_list(&mut page, list.key).map_err(|_| {
                let (method, key) = (list.method, list.key);
                let message = format!("its answer to `{method}` has no list of {key}");
                Error::new(ErrorKind::Protocol, message)
            })?;
            let known = entries.len();
            for entry in listed {
                match entry[list.id_key].as_str() {
                    Some(id) if ids.insert(id.to_owned()) => entries.push(entry),
                    Some(_) => {}
                    None => {
                        tracing::warn!("skipped one of the {} with no {}", list.key, list.id_key)
                    }
                }
            }
            empty_pages = match entries.len() == known {
                true => empty_pages + 1,
                false => 0,
            };
            if empty_pages > MAX_EMPTY_PAGES_IN_A_ROW {
                let limit = format!("{MAX_EMPTY_PAGES_IN_A_ROW} empty pages in a row");
                return Err(over_limit(list, limit));
            }
            // Resources go in no manifest, and there may well be more of them.
            if (entries.len() > MAX_TOOLS && list != List::RESOURCES) || cursors.len() > MAX_PAGES {
                return Err(over_limit(
                    list,
                    format!("{MAX_TOOLS} {} or pages", list.key),
                ));
            }
            ttl = ttl.into_iter().chain(page["ttlMs"].as_u64()).min();
            // An empty cursor is a cursor. One that comes round again can bring nothing new.
            match &page["nextCursor"] {
                next @ (Value::String(_) | Value::Number(_))
                    if cursors.insert(next.to_string()) =>
                {
                    added.insert("cursor".into(), next.clone());
                }
                _ => break,
            }
        }
        if let Some(milliseconds) = ttl {
            self.mark_stale_after(list.topic, Duration::from_millis(milliseconds));
        }
        Ok(entries)
    }

    /// Whether a refusal says only that there is nothing, or nothing more, to list.
    fn means_no_more(&self, list: List, cursor: Option<&Value>, error: &Error) -> bool {
        match (cursor, error.code()) {
            // Go writes an empty string where it means none.
            (Some(cursor), Some(_)) => cursor == "",
            (None, Some(code::METHOD_NOT_FOUND)) => {
                list != List::TOOLS || !self.greeting.has("tools")
            }
            _ => false,
        }
    }

    fn mark_stale_after(&self, topic: Topic, ttl: Duration) {
        let ttl = match ttl.is_zero() {
            true if self.greeting.announces_changes(topic) => return,
            true => DEFAULT_TTL,
            false => ttl.max(SHORTEST_TTL),
        };
        let handler = Arc::clone(&self.handler);
        let timer = self.peer.exchange.spawn(async move {
            background::sleep(ttl).await;
            handler.mark_stale(topic);
        });
        if let Some(earlier) = lock(&self.expiries)[topic as usize].replace(timer) {
            earlier.abort();
        }
    }

    fn has_valid_header_arguments(&self, tool: &Value) -> bool {
        let Err(fault) = HeaderArgument::all_in(&tool["inputSchema"]) else {
            return true;
        };
        let name = Plain(tool["name"].as_str().unwrap_or_default());
        let (server, fault) = (&self.identity.server().name, Plain(&fault));
        tracing::warn!("server `{server}`: the tool `{name}` is left out, because {fault}");
        false
    }
}

fn over_limit(list: List, limit: String) -> Error {
    let message = format!("its list of {} is over the limit of {limit}", list.key);
    Error::new(ErrorKind::Protocol, message)
}
