//! The id of a legacy client's session.
//!
//! It is random, so that one client cannot cancel another's call. It ends with what the client said
//! that it can answer, so that every replica knows that.

use http::HeaderMap;
use mcp_bindgen::protocol::header;

use crate::gateway::route::request::Capabilities;

const LONGEST_ID: usize = 128;

/// The request's, or the empty text.
pub(super) fn id(headers: &HeaderMap) -> &str {
    let id = headers
        .get(header::SESSION_ID)
        .and_then(|it| it.to_str().ok());
    id.filter(|id| id.len() <= LONGEST_ID).unwrap_or_default()
}

pub(super) fn new_id(capabilities: Capabilities) -> String {
    let letters = [
        ('f', capabilities.forms),
        ('u', capabilities.urls),
        ('s', capabilities.sampling),
    ];
    let letters = letters
        .into_iter()
        .filter_map(|(letter, is_set)| is_set.then_some(letter));
    format!("{}_{}", uuid::Uuid::new_v4(), String::from_iter(letters))
}

pub(super) fn capabilities(id: &str) -> Capabilities {
    let (_, letters) = id.split_once('_').unwrap_or_default();
    Capabilities {
        forms: letters.contains('f'),
        urls: letters.contains('u'),
        sampling: letters.contains('s'),
        tasks: false,
    }
}
