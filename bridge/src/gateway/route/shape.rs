//! The few changes that the gateway makes to the results that pass through it.
//!
//! URIs and task ids become those that clients know, and what a strict client would refuse is
//! mended. Results stay text throughout.

use mcp_bindgen::protocol::meta;
use mcp_bindgen::{Era, Reply, json};

use super::grants::Grants;
use super::raw::{self, Object};
use super::request::{ClientRequest, Method};
use super::source::Source;
use super::task_ids;
use super::typed::ResultType;
use super::view::View;
use crate::gateway::options::Options;

/// The first revision with audio.
const AUDIO_SINCE: &str = "2025-03-26";

/// The first revision with links to resources, and with structured content.
const LINKS_SINCE: &str = "2025-06-18";

/// The text of a result that the gateway gives by itself.
pub(crate) fn own(options: &Options, request: &ClientRequest, mut result: Object<'_>) -> String {
    if request.era == Era::Modern || matches!(request.method, Method::Discover | Method::Listen) {
        result.set("resultType", "complete");
        let mut meta = Object::parse(result.get("_meta").unwrap_or_default());
        meta.set(meta::SERVER_INFO, options.identity());
        result.set_json("_meta", meta.to_json());
        if let Method::Discover | Method::List(_) | Method::ReadResource = request.method {
            keep_private(&mut result);
        }
    }
    result.to_json()
}

/// What a caller may see depends on who it is.
fn keep_private(result: &mut Object<'_>) {
    if result.get("ttlMs").is_none() {
        result.set("ttlMs", 0);
    }
    result.set("cacheScope", "private");
}

/// Turns what one server gave into the result of one client's request.
pub(crate) struct Shape<'a> {
    view: &'a View,
    /// `None` for a local tool.
    source: Option<&'a Source>,
    grants: &'a Grants,
    request: &'a ClientRequest,
}

impl<'a> Shape<'a> {
    pub(crate) fn new(
        view: &'a View,
        source: Option<&'a Source>,
        grants: &'a Grants,
        request: &'a ClientRequest,
    ) -> Self {
        Self {
            view,
            source,
            grants,
            request,
        }
    }

    /// The result, and its outcome if the reply alone does not say that.
    pub(crate) fn tool_result(
        &self,
        reply: &Reply,
        result_type: Option<&ResultType>,
    ) -> (String, Option<&'static str>) {
        let mut result = Object::parse(reply.as_json());
        let outcome = if asks_for_input(&result) {
            Some("input_required")
        } else if result.has_word("resultType", "task") {
            self.task(&mut result);
            Some("task")
        } else if result.get("content").is_none() && result.edit("task", |task| self.task(task)) {
            Some("task")
        } else {
            let typed = result_type
                .filter(|_| !reply.is_error())
                .map(|it| it.read(reply));
            let misfit = typed.and_then(|it| {
                it.map(|json| result.set_json("structuredContent", json))
                    .err()
            });
            self.mend_tool_result(&mut result);
            misfit.map(|cause| {
                // A client refuses a success that does not fit the schema, and its text would be lost.
                let text =
                    format!("The tool ran, but this reply does not fit its output schema: {cause}");
                add_text(&mut result, &text);
                result.retain(|key| key != "structuredContent");
                result.set("isError", true);
                "tool_error"
            })
        };
        (self.finish(result), outcome)
    }

    fn mend_tool_result(&self, result: &mut Object<'_>) {
        if result.get("content").is_none_or(|it| !it.starts_with('[')) {
            let lone_block = result.get("content").filter(|it| it.starts_with('{'));
            result.set_json("content", format!("[{}]", lone_block.unwrap_or_default()));
        }
        edit_items(result, "content", |block| self.block(block));
        let structured = result.get("structuredContent");
        let is_legacy = self.request.era == Era::Legacy;
        let is_refused = is_legacy && structured.is_some_and(|it| !it.starts_with('{'));
        if let Some(json) = structured.filter(|_| is_refused || self.request.revision < LINKS_SINCE)
        {
            let blocks = raw::items(result.get("content").unwrap_or_default());
            let is_text = |it: &&str| Object::parse(it).get("text").is_some_and(|it| it != "\"\"");
            if json != "null" && !blocks.iter().any(is_text) {
                let json = json.to_owned();
                add_text(result, &json);
            }
        }
        if is_refused {
            result.retain(|key| key != "structuredContent");
        }
    }

    pub(crate) fn prompt(&self, json: &str) -> String {
        let mut result = Object::parse(json);
        edit_items(&mut result, "messages", |message| {
            message.edit("content", |block| self.block(block));
        });
        self.finish(result)
    }

    /// The resource that was asked for keeps the URI that it was asked for by.
    pub(crate) fn resource(&self, json: &str, own_uri: &str, asked_for: &str) -> String {
        let mut result = Object::parse(json);
        edit_items(&mut result, "contents", |part| match part.string("uri") {
            Some(uri) if uri == own_uri => part.set("uri", asked_for),
            _ => self.uri(part),
        });
        if self.request.era == Era::Modern && !asks_for_input(&result) {
            keep_private(&mut result);
        }
        self.finish(result)
    }

    /// A completion, or the state of a task.
    pub(crate) fn other(&self, json: &str) -> String {
        let mut result = Object::parse(json);
        self.task(&mut result);
        self.finish(result)
    }

    /// Gives a task its public id, which the caller may ask about from now on.
    fn task(&self, task: &mut Object<'_>) {
        if let (Some(id), Some(source)) = (task.string("taskId"), self.source) {
            let id = task_ids::public(&source.address, &id);
            self.grants.add_task(&id);
            task.set("taskId", id);
        }
        if let Some(result) = task.get("result").filter(|it| it.starts_with('{')) {
            let mut result = Object::parse(result);
            self.mend_tool_result(&mut result);
            task.set_json("result", self.finish(result));
        }
    }

    fn block(&self, block: &mut Object<'_>) {
        if block.has_word("type", "resource_link") {
            self.uri(block);
            if self.request.revision < LINKS_SINCE {
                let keys = ["title", "name", "uri", "mimeType", "description"];
                let lines = keys.map(|key| Some(format!("\n{key}: {}", block.string(key)?)));
                let text = format!(
                    "A resource{}",
                    String::from_iter(lines.into_iter().flatten())
                );
                replace(block, "text", json!(text).to_string());
            }
        } else if block.has_word("type", "resource") {
            block.edit("resource", |resource| self.uri(resource));
        } else if self.request.revision < AUDIO_SINCE && block.has_word("type", "audio") {
            let mut resource = Object::default();
            resource.set("uri", "audio:clip");
            resource.set_json("mimeType", block.get("mimeType").unwrap_or("\"audio/*\""));
            resource.set_json("blob", block.get("data").unwrap_or("\"\""));
            let resource = resource.to_json();
            replace(block, "resource", resource);
        }
    }

    /// The caller may read a URI in a result from now on.
    fn uri(&self, holder: &mut Object<'_>) {
        if let (Some(uri), Some(source)) = (holder.string("uri"), self.source) {
            self.grants.add_link(&source.address, &uri);
            holder.set("uri", self.view.public_link(source, &uri));
        }
    }

    /// A client speaks to the gateway, and so is never told that a result is another server's.
    fn finish(&self, mut result: Object<'_>) -> String {
        if self.request.era == Era::Modern && result.get("resultType").is_none() {
            result.set_json("resultType", "\"complete\"");
        }
        result.edit("_meta", |meta| {
            if meta.get(meta::SERVER_INFO).is_some() {
                meta.set(meta::SERVER_INFO, self.view.options.identity());
            }
            meta.edit(task_ids::RELATED, |task| self.task(task));
        });
        result.to_json()
    }
}

fn asks_for_input(result: &Object<'_>) -> bool {
    result.has_word("resultType", "input_required")
}

fn add_text(result: &mut Object<'_>, text: &str) {
    let block = json!({ "type": "text", "text": text }).to_string();
    let mut blocks = raw::items(result.get("content").unwrap_or_default());
    blocks.push(&block);
    result.set_json("content", format!("[{}]", blocks.join(",")));
}

/// Makes it a block of another type, which holds its content under the type's name.
fn replace(block: &mut Object<'_>, kind: &str, json: String) {
    block.retain(|key| key == "annotations");
    block.set("type", kind);
    block.set_json(kind, json);
}

/// Edits each object in a list that may have a URI or audio.
fn edit_items(result: &mut Object<'_>, key: &str, edit: impl Fn(&mut Object<'_>)) {
    let may_need_it = |json: &str| json.contains("\"uri\"") || json.contains("\"audio\"");
    let list = result.get(key);
    let Some(list) = list.filter(|it| it.starts_with('[') && may_need_it(it)) else {
        return;
    };
    let mut edited = String::with_capacity(list.len());
    for item in raw::items(list) {
        edited.push(if edited.is_empty() { '[' } else { ',' });
        if item.starts_with('{') && may_need_it(item) {
            let mut item = Object::parse(item);
            edit(&mut item);
            edited += &item.to_json();
        } else {
            edited += item;
        }
    }
    result.set_json(key, edited + "]");
}
