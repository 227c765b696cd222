//! Reads a reply by its tool's entry in `results`.

use mcp_bindgen_manifest::text::Reading;
use serde::de::DeserializeOwned;

use super::embedded::whole_value;
use super::lenient;
use super::result::Reply;
use super::tokens::{lone_member, unboxed};

/// The JSON that `reading` makes of the reply, or the message of a `Decode` error.
pub fn read(reply: &Reply, reading: &Reading) -> Result<String, String> {
    // Such a reply would seem to have no text, and so no records.
    reply.check().map_err(|error| error.message().to_owned())?;
    let text = reply.whole_text();
    let output = reply.structured_output().map(unboxed);
    if !reading.has_template() && !reading.means_empty(&text) {
        if let Some(list) = output.filter(|json| json.starts_with('[')) {
            return Ok(list.to_owned());
        }
        // Some servers send a block for each item.
        let items = reply.texts().map(whole_value).collect::<Option<Vec<_>>>();
        if let Some(items) = items.filter(|items| items.len() > 1) {
            return Ok(format!("[{}]", items.join(",")));
        }
    }
    // No text means no records only if the result has nothing else either.
    if text.trim().is_empty() {
        let has_output =
            output.is_some_and(|it| !it.starts_with('"') && !["[]", "{}", "null"].contains(&it));
        if has_output || reply.content().iter().any(|it| it.as_text().is_none()) {
            return Err("the result has no text for its template, but has other content".into());
        }
    }
    // Before the protocol had structured content, a server sent its box as the text.
    let in_box = || {
        let (key, json) = lone_member(text.trim())?;
        let inner = serde_json::from_str(json).unwrap_or_else(|_| json.to_owned());
        matches!(&*key, "result" | "content").then(|| reading.read(&inner).ok())?
    };
    let json = reading.read(&text).or_else(|misfit| in_box().ok_or(misfit));
    json.map_err(|misfit| {
        let misfit = misfit.masked(|line| {
            let mut line = line.to_owned();
            if let Some(call) = &reply.origin {
                call.secrets.mask(&mut line);
            }
            line
        });
        format!("the text does not fit its template at {misfit}")
    })
}

/// Decodes what [`read`] gave.
pub(crate) fn decode<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let decoded = lenient::from_record(json);
    decoded.map_err(|cause| format!("what the template read does not fit the output type {cause}"))
}
