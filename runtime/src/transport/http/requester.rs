//! Sends HTTP requests to one server, with its headers and credentials.

use std::sync::Arc;

use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, Uri};
use url::Url;

use super::awaited::Awaited;
use super::credentials::Credentials;
use super::refusal;
use crate::request::OutgoingRequest;
use crate::server::Text;
use crate::transport::TransportContext;
use crate::transport::http_client::body::Response;
use crate::transport::http_client::{Client, ClientSettings, HttpRequest, sensitive};
use crate::{Error, ErrorKind};
#[cfg(feature = "oauth")]
use crate::{server::Target, transport::oauth::Authenticator};

pub(super) const JSON_OR_EVENTS: &str = "application/json, text/event-stream";

pub(crate) struct Requester {
    pub(crate) context: Arc<TransportContext>,
    pub(super) uri: Uri,
    /// The most bytes in a message.
    pub(super) limit: usize,
    headers: HeaderMap,
    credentials: Credentials,
    client: Client,
}

impl Requester {
    pub(crate) fn new(url: &Text, context: &Arc<TransportContext>) -> Result<Self, Error> {
        let server = context.server();
        let url = server.expander(&context.secrets).string(url)?;
        let uri = parse_address(&url, context).map_err(|cause| {
            let message = format!("the address `{}` {cause}", server.shown_address());
            Error::new(ErrorKind::Config, message)
        })?;
        let spec = &server.spec;
        if spec.env.is_some() || spec.args.is_some() || spec.cwd.is_some() {
            let name = &server.name;
            tracing::warn!(
                "server `{name}`: `env`, `args` and `cwd` have no effect on a server with a URL; use `header` or `bearer`"
            );
        }
        let mut settings = ClientSettings::of(server, &context.secrets)?;
        settings.keep_alive = server.spec.keep_alive();
        let headers = declared_headers(context)?;
        Ok(Self {
            context: Arc::clone(context),
            credentials: Credentials::new(&uri, &headers, context)?,
            headers,
            client: Client::new(&uri, &settings).map_err(|it| it.masked(&context.secrets))?,
            uri,
            limit: server.spec.max_message_bytes(),
        })
    }

    /// Gives the response if its status is a success. `in_session` says that it names a session.
    pub(super) async fn send(
        &self,
        mut request: HttpRequest,
        in_session: bool,
        awaited: Option<Awaited<'_>>,
    ) -> Result<Response, Error> {
        // A call that brings its own token needs no other.
        let has_token = request.headers().contains_key(AUTHORIZATION);
        let response = match &self.credentials {
            #[cfg(feature = "oauth")]
            Credentials::OAuth(authenticator) if !has_token => {
                // Nobody is sent to a browser to listen for notifications, or to end a session.
                let may_log_in = request.method() == http::Method::POST || self.is_sse();
                let send = |request| async move {
                    awaited.map_or(Ok(()), Awaited::check)?;
                    self.send_as_given(request).await
                };
                Box::pin(authenticator.send(request, may_log_in, send)).await?
            }
            credentials => {
                if !has_token {
                    (credentials.add_to(request.headers_mut(), &self.context, awaited)).await?;
                }
                self.send_as_given(request).await?
            }
        };
        if response.status().is_success() {
            return Ok(response);
        }
        if !has_token {
            self.credentials.check(&response, &self.context)?;
        }
        // The body is cut short for the error, and a token that was cut could not be masked later.
        let own = awaited.and_then(Awaited::secrets);
        let secrets = own.as_ref().unwrap_or(&self.context.secrets);
        let id = awaited.map(|Awaited(_, id)| id);
        // Boxed, since every call carries this future and few get here.
        Err(Box::pin(refusal::explain(response, in_session, id, secrets)).await)
    }

    #[cfg(feature = "oauth")]
    pub(crate) fn authenticator(&self) -> Result<&Authenticator, Error> {
        let Credentials::OAuth(authenticator) = &self.credentials else {
            let message = "it does not use OAuth; declare it with `auth = \"oauth\"` \
                           (`Server::oauth`) and no other credential";
            return Err(Error::new(ErrorKind::Config, message));
        };
        Ok(authenticator)
    }

    /// The headers of the server's answer to a request with no token.
    #[cfg(feature = "oauth")]
    pub(crate) async fn fetch_challenge(&self) -> Result<HeaderMap, Error> {
        let accepted = http::HeaderValue::from_static(JSON_OR_EVENTS);
        let headers = HeaderMap::from_iter([(http::header::ACCEPT, accepted)]);
        let list = r#"{"jsonrpc":"2.0","id":0,"method":"tools/list"}"#;
        let (method, body) = match self.is_sse() {
            true => (http::Method::GET, ""),
            false => (http::Method::POST, list),
        };
        let request =
            crate::transport::http_client::request(method, &self.uri, headers, body.into());
        Ok(self.send_as_given(request).await?.into_parts().0.headers)
    }

    #[cfg(feature = "oauth")]
    fn is_sse(&self) -> bool {
        matches!(self.context.server().target, Target::Sse(_))
    }

    /// The request's own headers take precedence over the declared ones.
    async fn send_as_given(&self, mut request: HttpRequest) -> Result<Response, Error> {
        for (name, value) in &self.headers {
            (request.headers_mut().entry(name)).or_insert_with(|| value.clone());
        }
        let response = self.client.send(request).await;
        response.map_err(|mut error| {
            if error.kind() == ErrorKind::Connect {
                let address = self.context.server().shown_address();
                error = error.context(format_args!("cannot connect to {address}"));
            }
            error.masked(&self.context.secrets)
        })
    }
}

/// The headers that a call adds to its request. The call has checked them.
pub(super) fn headers_of_call(request: &OutgoingRequest<'_>) -> HeaderMap {
    /// Room for the protocol's headers and the credential.
    const USUAL_HEADERS: usize = 12;

    let mut headers = HeaderMap::with_capacity(USUAL_HEADERS);
    for (name, value) in request.headers() {
        headers.extend(HeaderName::try_from(name).ok().zip(sensitive(value.trim())));
    }
    headers
}

fn parse_address(url: &str, context: &TransportContext) -> Result<Uri, String> {
    let url = Url::parse(url).map_err(|error| format!("is not a URL: {error}"))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err("must start with http:// or https://".into());
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err("has a user name in it; send an `Authorization` header instead".into());
    }
    let server = context.server();
    let is_public = |value: &str| {
        let mut public = server.spec.public.iter().flatten();
        public.any(|name| server.variables.value(name).is_some_and(|it| it == value))
    };
    for (_, value) in url.query_pairs().filter(|(_, value)| !is_public(value)) {
        context.secrets.add_suspect(&value);
    }
    Uri::try_from(url.as_str()).map_err(|error| format!("is not a URL: {error}"))
}

fn declared_headers(context: &TransportContext) -> Result<HeaderMap, Error> {
    let server = context.server();
    let mut headers = HeaderMap::new();
    let expander = server.expander(&context.secrets);
    for (name, value) in server.headers() {
        let invalid = |part: &str| {
            let name = name.unexpanded();
            let message = format!("the {part} of the header {name:?} is not valid in HTTP");
            Error::new(ErrorKind::Config, message)
        };
        let text = expander.string(value)?;
        // The last word of `Bearer …` or `Basic …` may be echoed alone.
        let last_word = text.split_whitespace().next_back().unwrap_or_default();
        expander.suspect(value, last_word);
        let value = sensitive(text.trim()).ok_or_else(|| invalid("value"))?;
        let name = HeaderName::try_from(expander.string(name)?).map_err(|_| invalid("name"))?;
        headers.insert(name, value);
    }
    Ok(headers)
}
