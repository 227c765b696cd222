//! Posts a form to a token or revocation endpoint, as an authenticated client.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, Method};
use url::form_urlencoded;

use super::client::{AuthMethod, Client};
use super::dpop::Prover;
use super::requests::{Requests, request};
use super::response::{FORM, OAuthResponse};
use crate::Error;
use crate::secrets::Secrets;
use crate::transport::http_client::sensitive;

#[cfg(feature = "oauth-jwt")]
const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

#[derive(Clone, Default)]
pub(super) struct Form(Vec<(String, String)>);

impl Form {
    pub(super) fn grant(grant_type: &str) -> Self {
        Self::default().with("grant_type", grant_type)
    }

    /// Adds a field, unless its value is empty.
    pub(super) fn with(mut self, name: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.0.push((name.to_owned(), value.to_owned()));
        }
        self
    }

    pub(super) fn with_all(mut self, fields: &[(String, String)]) -> Self {
        self.0.extend_from_slice(fields);
        self
    }

    pub(super) fn encode(&self) -> String {
        let mut encoded = form_urlencoded::Serializer::new(String::new());
        encoded.extend_pairs(&self.0).finish()
    }
}

pub(super) struct TokenEndpoint<'a> {
    pub(super) url: &'a str,
    #[cfg_attr(not(feature = "oauth-jwt"), expect(dead_code))]
    pub(super) issuer: &'a str,
    pub(super) client: &'a Client,
    /// The ways for the client to authenticate, in the order to try them. There is at least one.
    pub(super) auth_methods: Vec<AuthMethod>,
    pub(super) prover: Option<Prover>,
    pub(super) requests: &'a Requests,
    pub(super) secrets: &'a Secrets,
}

impl TokenEndpoint<'_> {
    /// Gives the answer, and the method that got it if the first one was refused.
    pub(super) async fn post(
        &self,
        form: &Form,
    ) -> Result<(OAuthResponse, Option<AuthMethod>), Error> {
        let first = self.post_with(self.auth_methods[0], form).await?;
        if first.refuses_client() {
            for &method in &self.auth_methods[1..] {
                let answer = self.post_with(method, form).await?;
                if !answer.refuses_client() {
                    return Ok((answer, Some(method)));
                }
            }
        }
        Ok((first, None))
    }

    async fn post_with(&self, method: AuthMethod, form: &Form) -> Result<OAuthResponse, Error> {
        let answer = self.send(method, form).await?;
        let has_nonce = (self.prover.as_ref()).is_some_and(|it| it.note_nonce(&answer.headers));
        match has_nonce && answer.code() == Some("use_dpop_nonce") {
            true => self.send(method, form).await,
            false => Ok(answer),
        }
    }

    async fn send(&self, method: AuthMethod, form: &Form) -> Result<OAuthResponse, Error> {
        let mut request = request(Method::POST, self.url, String::new())?;
        let headers = request.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(FORM));
        let id = &self.client.id;
        let secret = self.client.secret.as_deref().unwrap_or_default();
        let mut form = form.clone();
        match (method, &self.client.private_key) {
            #[cfg(feature = "oauth-jwt")]
            (_, Some(key)) => {
                let for_endpoint = method == AuthMethod::PrivateKeyJwtForEndpoint;
                let audience = if for_endpoint { self.url } else { self.issuer };
                let assertion = super::client_assertion::sign(key, id, audience).await?;
                self.secrets.add_token(&assertion);
                form = form
                    .with("client_id", id)
                    .with("client_assertion_type", ASSERTION_TYPE)
                    .with("client_assertion", &assertion);
            }
            (AuthMethod::ClientSecretBasic, _) => {
                headers.insert(AUTHORIZATION, self.basic(id, secret));
            }
            (AuthMethod::ClientSecretPost, _) => {
                form = form.with("client_id", id).with("client_secret", secret);
            }
            _ => form = form.with("client_id", id),
        }
        if let Some(prover) = &self.prover {
            prover.add_proof(&mut request, None)?;
        }
        *request.body_mut() = form.encode().into();
        self.requests.send(request).await
    }

    /// RFC 6749 has both parts form-encoded first.
    fn basic(&self, id: &str, secret: &str) -> HeaderValue {
        let encode =
            |part: &str| String::from_iter(form_urlencoded::byte_serialize(part.as_bytes()));
        let pair = BASE64_STANDARD.encode(format!("{}:{}", encode(id), encode(secret)));
        self.secrets.add_suspect(&encode(secret));
        self.secrets.add_suspect(&pair);
        sensitive(&format!("Basic {pair}")).expect("base64 is ASCII")
    }
}
