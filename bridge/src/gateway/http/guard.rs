//! Who may speak to the gateway over HTTP.

use std::net::{IpAddr, SocketAddr};

use axum::extract::ConnectInfo;
use http::StatusCode;
use http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::uri::Authority;
use mcp_bindgen::Error;
use subtle::ConstantTimeEq;
use url::{Origin, Url};

use super::respond::Refusal;
use crate::{Context, Gateway, address, misconfigured};

pub(super) struct Guard {
    token: Option<String>,
    hosts: Vec<Authority>,
    origins: Vec<Origin>,
}

impl Guard {
    pub(super) fn new(options: &Gateway) -> Result<Self, Error> {
        match &options.token {
            None if options.management.is_some() => {
                return Err(misconfigured(
                    "the management tools need a token over HTTP, even on loopback",
                ));
            }
            Some(token)
                if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) =>
            {
                return Err(misconfigured(
                    "the token must be printable ASCII with no spaces, and not empty",
                ));
            }
            _ => {}
        }
        let origin = |text: &String| {
            let origin = Url::parse(text)
                .ok()
                .map(|url| url.origin())
                .filter(Origin::is_tuple);
            origin.ok_or_else(|| {
                misconfigured(format!(
                    "{text:?} is not an origin, such as https://app.example.com"
                ))
            })
        };
        Ok(Self {
            token: options.token.clone(),
            hosts: options
                .hosts
                .iter()
                .map(|host| address::host(host))
                .collect::<Result<_, _>>()?,
            origins: options
                .origins
                .iter()
                .map(origin)
                .collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn admit(&self, head: &Parts) -> Result<(), Refusal> {
        let forbidden = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
        let hosts = head
            .headers
            .get_all(HOST)
            .iter()
            .map(|host| Authority::try_from(host.as_bytes()).ok());
        let mut hosts = hosts
            .chain(head.uri.authority().cloned().map(Some))
            .peekable();
        if hosts.peek().is_none()
            || !hosts.all(|host| host.is_some_and(|host| self.knows_host(&host)))
        {
            return forbidden(
                "this Host is not allowed; the operator can list it with --allow-host",
            );
        }
        let mut origins = head.headers.get_all(ORIGIN).iter();
        if !origins.all(|origin| {
            origin
                .to_str()
                .is_ok_and(|origin| self.knows_origin(origin))
        }) {
            return forbidden(
                "this Origin is not allowed; the operator can list it with --allow-origin",
            );
        }
        if self.is_authorised(head) {
            return Ok(());
        }
        let refusal = Refusal::new(
            StatusCode::UNAUTHORIZED,
            "this gateway needs its bearer token",
        );
        Err(refusal.with_header(WWW_AUTHENTICATE, "Bearer"))
    }

    fn knows_host(&self, host: &Authority) -> bool {
        let is_listed = |listed: &Authority| {
            listed.host().eq_ignore_ascii_case(host.host())
                && listed
                    .port_u16()
                    .is_none_or(|port| host.port_u16() == Some(port))
        };
        // DNS rebinding needs a name, so a token is guard enough for a bare address.
        is_loopback(host.host())
            || self.hosts.iter().any(is_listed)
            || (self.token.is_some() && ip(host.host()).is_some())
    }

    fn knows_origin(&self, origin: &str) -> bool {
        Url::parse(origin).is_ok_and(|url| {
            url.host_str().is_some_and(is_loopback) || self.origins.contains(&url.origin())
        })
    }

    fn is_authorised(&self, head: &Parts) -> bool {
        let Some(token) = &self.token else {
            // In another's app, a remote caller needs at least the word of that app's middleware.
            let peer = head.extensions.get::<ConnectInfo<SocketAddr>>();
            return peer.is_none_or(|peer| peer.ip().to_canonical().is_loopback())
                || head.extensions.get::<Context>().is_some();
        };
        let credentials = head
            .headers
            .get(AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        credentials.is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer")
                && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
        })
    }
}

fn ip(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || ip(host).is_some_and(|ip| ip.is_loopback())
}
