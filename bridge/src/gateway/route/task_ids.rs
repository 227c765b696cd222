//! A client knows a task by its server's address and the id that the server gave it.

use mcp_bindgen::Value;

/// In `_meta`: the task that a legacy message belongs to.
pub(crate) const RELATED: &str = "io.modelcontextprotocol/related-task";

pub(crate) fn public(server: &str, id: &str) -> String {
    format!("{server}:{id}")
}

pub(crate) fn qualify_related(server: &str, meta: Option<&mut Value>) {
    let id = meta.and_then(|meta| meta.get_mut(RELATED)?.get_mut("taskId"));
    if let Some(Value::String(id)) = id {
        *id = public(server, id);
    }
}
