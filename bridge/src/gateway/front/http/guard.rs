//! Who may speak to the gateway over HTTP.

use std::net::IpAddr;
use std::sync::Arc;

use http::StatusCode;
use http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::uri::Authority;
use url::Url;

use super::respond::Refusal;
use crate::gateway::policy::caller::Caller;
use crate::gateway::policy::settings::Settings;

pub(super) fn admit(settings: &Settings, head: &Parts) -> Result<Arc<Caller>, Refusal> {
    let forbidden = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
    let hosts = head.headers.get_all(HOST).iter();
    let hosts = hosts.map(|host| Authority::try_from(host.as_bytes()).ok());
    let mut hosts = hosts
        .chain(head.uri.authority().cloned().map(Some))
        .peekable();
    if hosts.peek().is_none() || !hosts.all(|it| it.is_some_and(|it| knows_host(settings, &it))) {
        return forbidden("this Host is not allowed; the operator can list it with --allow-host");
    }
    let mut origins = head.headers.get_all(ORIGIN).iter();
    if !origins.all(|it| it.to_str().is_ok_and(|it| knows_origin(settings, it))) {
        return forbidden(
            "this Origin is not allowed; the operator can list it with --allow-origin",
        );
    }
    identify(settings, head).cloned().ok_or_else(|| {
        Refusal::new(
            StatusCode::UNAUTHORIZED,
            "this gateway needs its bearer token",
        )
        .with_header(WWW_AUTHENTICATE, "Bearer")
    })
}

fn knows_host(settings: &Settings, host: &Authority) -> bool {
    let is_listed = |listed: &Authority| {
        listed.host().eq_ignore_ascii_case(host.host())
            && listed
                .port_u16()
                .is_none_or(|port| host.port_u16() == Some(port))
    };
    // DNS rebinding needs a name, so a token is guard enough for a bare address.
    is_loopback(host.host())
        || settings.hosts.iter().any(is_listed)
        || (settings.options.requires_token() && ip(host.host()).is_some())
}

fn knows_origin(settings: &Settings, origin: &str) -> bool {
    Url::parse(origin).is_ok_and(|url| {
        url.host_str().is_some_and(is_loopback) || settings.origins.contains(&url.origin())
    })
}

fn identify<'a>(settings: &'a Settings, head: &Parts) -> Option<&'a Arc<Caller>> {
    if !settings.options.requires_token() {
        // In an app, a remote caller passes only if that app's middleware has vouched for it.
        #[cfg(feature = "axum")]
        if let Some(peer) = head
            .extensions
            .get::<axum::extract::ConnectInfo<std::net::SocketAddr>>()
            && !peer.ip().to_canonical().is_loopback()
        {
            head.extensions.get::<crate::Context>()?;
        }
        return Some(settings.operator());
    }
    let (scheme, token) = head
        .headers
        .get(AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    let mut callers = settings
        .callers
        .iter()
        .filter(|_| scheme.eq_ignore_ascii_case("bearer"));
    callers.find(|caller| caller.has_token(token.trim()))
}

fn ip(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || ip(host).is_some_and(|ip| ip.is_loopback())
}
