//! Where the browser comes back to.

use std::future::poll_fn;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::task::Poll;
use std::time::Duration;

use http::Response;
use http::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use url::{Host, Url, form_urlencoded};

use super::error::auth_error;
use crate::{Error, background};

/// Browsers open sockets ahead of need, and leave them idle.
const SOCKET_LIFE: Duration = Duration::from_secs(30);
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// What the authorization server sent back through the browser.
#[derive(Default)]
pub(super) struct Redirect {
    pub(super) state: String,
    pub(super) code: String,
    pub(super) issuer: Option<String>,
    /// The error's code and description, if the login was not approved.
    pub(super) refusal: Vec<String>,
}

impl Redirect {
    /// Reads an address, unless it is not the answer to the login that has this `state`.
    pub(super) fn parse(address: &str, state: &str) -> Option<Self> {
        let address = address.trim().trim_matches(['"', '\'']);
        let query = address.split('#').next()?.split_once('?')?.1;
        let mut redirect = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()).into_owned() {
            match name.as_str() {
                "state" => redirect.state = value,
                "code" => redirect.code = value,
                "iss" => redirect.issuer = Some(value),
                "error" | "error_description" => redirect.refusal.push(value),
                _ => {}
            }
        }
        let is_answer = !redirect.code.is_empty() || !redirect.refusal.is_empty();
        (is_answer && redirect.state == state).then_some(redirect)
    }
}

pub(super) struct Callback {
    pub(super) redirect_uri: String,
    /// Empty if the address is not on this machine.
    listeners: Vec<TcpListener>,
}

impl Callback {
    pub(super) async fn listen(redirect_uri: &str) -> Result<Self, Error> {
        let mut callback = Self {
            redirect_uri: redirect_uri.to_owned(),
            listeners: Vec::new(),
        };
        let Some(mut url) = Url::parse(redirect_uri)
            .ok()
            .filter(|it| it.scheme() == "http")
        else {
            return Ok(callback);
        };
        let address: IpAddr = match url.host() {
            Some(Host::Domain("localhost")) => Ipv4Addr::LOCALHOST.into(),
            Some(Host::Ipv4(address)) if address.is_loopback() => address.into(),
            Some(Host::Ipv6(address)) if address.is_loopback() => address.into(),
            _ => return Ok(callback),
        };
        let wanted = url.port().unwrap_or(80);
        let fail = |error: io::Error| {
            auth_error(format!(
                "cannot listen for the browser on port {wanted}: {error}"
            ))
        };
        let listener = TcpListener::bind((address, wanted)).await.map_err(fail)?;
        let port = listener.local_addr().map_err(fail)?.port();
        callback.listeners.push(listener);
        if url.domain().is_some() {
            // A browser may take `localhost` for either, and a machine may lack this one.
            callback
                .listeners
                .extend(TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await);
        }
        if wanted == 0 && url.set_port(Some(port)).is_ok() {
            callback.redirect_uri = url.into();
        }
        Ok(callback)
    }

    pub(super) fn is_listening(&self) -> bool {
        !self.listeners.is_empty()
    }

    /// Waits for the redirect with this `state`, and turns every other request away.
    pub(super) async fn redirect(&self, state: &str) -> Redirect {
        let (found, mut redirects) = mpsc::unbounded_channel();
        loop {
            let accept = poll_fn(|cx| {
                let mut polls = self.listeners.iter().map(|it| it.poll_accept(cx));
                polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
            });
            tokio::select! {
                Some(redirect) = redirects.recv() => return redirect,
                accepted = accept => match accepted {
                    Ok((socket, _)) => drop(background::spawn(serve(socket, state.to_owned(), found.clone()))),
                    Err(_) => background::sleep(ACCEPT_PAUSE).await,
                },
            }
        }
    }
}

async fn serve(socket: TcpStream, state: String, found: mpsc::UnboundedSender<Redirect>) {
    let answer = service_fn(|request| {
        let redirect = Redirect::parse(&request.uri().to_string(), &state);
        // Plain text that repeats nothing from the request.
        let text = match &redirect {
            None => "This is not the login that mcp-bindgen is waiting for.\n",
            Some(it) if it.refusal.is_empty() => "Approved. You can close this tab.\n",
            Some(_) => "The login was not approved. You can close this tab.\n",
        };
        let response = Response::builder()
            .status(if redirect.is_some() { 200 } else { 400 })
            .header(CONTENT_TYPE, "text/plain");
        drop(redirect.map(|redirect| found.send(redirect)));
        std::future::ready(response.body(text.to_owned()))
    });
    let served = http1::Builder::new()
        .keep_alive(false)
        .serve_connection(TokioIo::new(socket), answer);
    background::within(SOCKET_LIFE, served).await;
}
