//! What supervisors and monitoring ask. They need no token, and get no names without one.

use http::request::Parts;
use http::{Method, StatusCode};

use super::guard;
use super::respond::{self, Response};
use crate::gateway::front::core::Core;
use crate::gateway::policy::metrics;
use crate::runtime::lock;

pub(super) const PATHS: [&str; 3] = ["/healthz", "/readyz", "/metrics"];

/// The answer, if this is such a request. In another's app its path may have a prefix.
pub(super) fn answer(core: &Core, head: &Parts) -> Option<Response> {
    if !matches!(head.method, Method::GET | Method::HEAD) {
        return None;
    }
    let plain = |status, text: &str| respond::text(status, "text/plain", format!("{text}\n"));
    Some(match head.uri.path().rsplit('/').next()? {
        "healthz" => plain(StatusCode::OK, "ok"),
        "readyz" => match core.why_not_ready() {
            None => plain(StatusCode::OK, "ready"),
            Some(reason) => plain(StatusCode::SERVICE_UNAVAILABLE, reason),
        },
        "metrics" => {
            let settings = core.settings();
            let is_operator = guard::admit(&settings, head).is_ok_and(|it| it.name.is_none());
            let text = lock(&core.recorder.metrics).text(&settings.options.registry, is_operator);
            respond::text(StatusCode::OK, metrics::MEDIA_TYPE, text)
        }
        _ => return None,
    })
}
