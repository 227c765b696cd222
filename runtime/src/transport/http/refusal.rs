//! What an HTTP status that is not a success means for a call.

use std::time::{Duration, SystemTime};

use futures_util::StreamExt;
use http::HeaderMap;
use http::header::{LOCATION, RETRY_AFTER};

use super::session_loss::{SessionLoss, session_loss};
use crate::error::Recovery;
use crate::protocol::{Incoming, RpcError, code};
use crate::secrets::Secrets;
use crate::server::without_secret_parts;
use crate::transport::http_client::body::Response;
use crate::{Error, ErrorKind, background};

/// The status is what matters, so its explanation gets little memory and time.
const BODY_BYTES: usize = 64 << 10;
const BODY_WAIT: Duration = Duration::from_secs(2);
const QUOTED_CHARS: usize = 300;

/// `in_session` says that the request named a session, and `id` is its own, if it has one.
pub(super) async fn explain(
    response: Response,
    in_session: bool,
    id: Option<i64>,
    secrets: &Secrets,
) -> Error {
    let status = response.status();
    let wait = Recovery::Wait(retry_after(response.headers()).unwrap_or_default());
    let location = response.headers().get(LOCATION);
    let location = location.map(|it| without_secret_parts(&String::from_utf8_lossy(it.as_bytes())));
    let mut bytes = Vec::new();
    let mut chunks = response.into_body();
    background::within(BODY_WAIT, async {
        while bytes.len() < BODY_BYTES
            && let Some(Ok(chunk)) = chunks.next().await
        {
            bytes.extend_from_slice(&chunk);
        }
    })
    .await;
    let mut body = String::from_utf8_lossy(&bytes).into_owned();
    secrets.mask(&mut body);
    // The JSON-RPC error in the body, and whether it has the request's id.
    let (rpc, names_request) = match Incoming::parse(bytes) {
        Ok(Incoming::Error(to, error)) => (Some(error), to.is_some() && to == id),
        _ => (None, false),
    };
    let loss = session_loss(status, &body, rpc.as_ref(), names_request);
    let rpc_code = rpc.as_ref().map(RpcError::code);
    let error = match rpc {
        Some(rpc) => Error::from(rpc).context(format_args!("HTTP {status}")),
        None => {
            let quoted: String = body.trim().chars().take(QUOTED_CHARS).collect();
            let message = match (quoted.as_str(), &location) {
                (_, Some(location)) if status.is_redirection() => format!(
                    "HTTP {status}, to {location}; use that address if it is the server's, \
                         since only a 307 or 308 within the same origin is followed"
                ),
                ("", _) => format!("HTTP {status}"),
                (quoted, _) => format!("HTTP {status}: {quoted}"),
            };
            Error::new(ErrorKind::Transport, message).with_may_have_run(status.is_server_error())
        }
    };
    let may_have_run = matches!(loss, Some(SessionLoss::Likely));
    let error = match status.as_u16() {
        _ if in_session && loss.is_some() => error
            .context(match may_have_run {
                true => "the server seems to have ended the session",
                false => "the server has ended the session",
            })
            .with_kind(ErrorKind::SessionLost)
            .with_may_have_run(may_have_run)
            .with_recovery(Recovery::Reconnect),
        400 if rpc_code == Some(code::HEADER_MISMATCH) => error.with_may_have_run(false),
        401 | 403 => error.with_kind(ErrorKind::Auth).with_may_have_run(false),
        408 | 425 | 429 => error.with_may_have_run(false).with_recovery(wait),
        // Even a 503 can come from a proxy that had passed the request on.
        500 | 502..=504 => error.with_may_have_run(true).with_recovery(wait),
        _ => error,
    };
    error.with_status(status.as_u16()).masked(secrets)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match value.parse::<f64>() {
        Ok(seconds) => Some(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)),
        Err(_) => {
            let date = httpdate::parse_http_date(value).ok()?;
            date.duration_since(SystemTime::now()).ok()
        }
    }
}
