//! The id of a legacy client's session.
//!
//! It is random, so that one client cannot cancel another's call. It ends with the client's
//! capabilities and revision, so that every replica knows them.

use http::HeaderMap;
use mcp_bindgen::Value;
use mcp_bindgen::protocol::{header, version};

use crate::gateway::route::request::{self, Capabilities};

const LONGEST_ID: usize = 128;

/// The request's, or the empty text.
pub(super) fn id(headers: &HeaderMap) -> &str {
    let id = headers
        .get(header::SESSION_ID)
        .and_then(|it| it.to_str().ok());
    id.filter(|id| id.len() <= LONGEST_ID).unwrap_or_default()
}

/// For the parameters of `initialize`.
pub(super) fn new_id(params: &Value) -> String {
    let capabilities = Capabilities::of(&params["capabilities"]);
    let letters = [
        ('f', capabilities.forms),
        ('u', capabilities.urls),
        ('s', capabilities.sampling),
        ('a', capabilities.apps),
    ];
    let letters = letters
        .into_iter()
        .filter_map(|(letter, is_set)| is_set.then_some(letter));
    let (letters, revision) = (String::from_iter(letters), request::agreed_revision(params));
    format!("{}_{letters}{revision}", uuid::Uuid::new_v4())
}

/// The revisions before 2025-06-18 have no header for it.
pub(super) fn revision(headers: &HeaderMap) -> &'static str {
    let given = headers.get(header::PROTOCOL_VERSION);
    let given = given.map_or(id(headers).as_bytes(), |it| it.as_bytes());
    let mut known = version::LEGACY.into_iter();
    (known.find(|it| given.ends_with(it.as_bytes()))).unwrap_or(version::LEGACY[0])
}

pub(super) fn capabilities(id: &str) -> Capabilities {
    let (_, letters) = id.split_once('_').unwrap_or_default();
    Capabilities {
        forms: letters.contains('f'),
        urls: letters.contains('u'),
        sampling: letters.contains('s'),
        apps: letters.contains('a'),
        tasks: false,
    }
}
