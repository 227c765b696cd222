//! A protected MCP server and its authorization server, on two origins.

mod dpop;
mod guard;
mod issuer;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::middleware;
use serde_json::Value;
use test_servers::{Spec, TestServer};

/// The client that is registered beforehand.
pub const CLIENT_ID: &str = "known-client";
/// Its secret.
pub const CLIENT_SECRET: &str = "known-client-secret";

/// The fields of a query or a form.
pub type Fields = HashMap<String, String>;

/// How a [`Provider`] behaves. By default it is strict, and rotates refresh tokens.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    /// The `expires_in` of its tokens. Default: an hour.
    pub token_seconds: Option<u64>,
    /// Offers no dynamic registration.
    pub no_registration: bool,
    /// Gives each registered client a secret.
    pub issues_secrets: bool,
    /// Takes a URL as a client id.
    pub takes_metadata_urls: bool,
    /// Does not advertise PKCE.
    pub hides_pkce: bool,
    /// A refresh gives no new refresh token.
    pub keeps_refresh_token: bool,
    /// Answers 400 to a refresh that has a `resource`.
    pub refuses_resource_on_refresh: bool,
    /// Reports a refused grant with a 200.
    pub refuses_with_ok: bool,
    /// Gives `expires_in` as text.
    pub quotes_numbers: bool,
    /// Wants this `resource`, and not the one in the MCP server's metadata.
    pub other_resource: Option<String>,
    /// The token endpoint answers 503.
    pub is_down: bool,
    /// The token endpoint has done its work, but answers only once this is unset.
    pub holds_answers: bool,
    /// The token endpoint redirects here.
    pub token_redirect: Option<String>,
    /// The person says no.
    pub denies: bool,
    /// Never grants `write`, the scope that the tool `write` needs.
    pub withholds_write: bool,
    /// The MCP server refuses every token.
    pub refuses_all: bool,
    /// Names this authorization server in place of its own.
    pub other_issuer: Option<String>,
    /// Refuses every token request that has a `resource`.
    pub refuses_resource: bool,
    /// Refuses to register a redirect address with an IP address in it.
    pub refuses_ip_redirects: bool,
    /// Takes a client's secret only in this way.
    pub auth_method: Option<&'static str>,
    /// The MCP server's origin wants this header on every path.
    pub access_header: Option<&'static str>,
    /// Both servers want DPoP proofs, each with a nonce of its own.
    pub requires_dpop: bool,
    /// The MCP server's nonce.
    pub nonce: usize,
    /// The fields of this object replace those in the MCP server's metadata.
    pub resource_fields: Value,
    /// Likewise for the authorization server's metadata.
    pub metadata_fields: Value,
    /// Likewise for its answer to a registration.
    pub registration_fields: Value,
    /// Likewise for its answer with tokens.
    pub token_fields: Value,
}

/// What a [`Provider`] was asked.
#[derive(Debug, Clone, Default)]
pub struct Seen {
    /// How many clients registered.
    pub registrations: usize,
    /// The query of each visit to the login page.
    pub logins: Vec<Fields>,
    /// The form of each refresh.
    pub refreshes: Vec<Fields>,
    /// The form of each request for a service's token.
    pub service_logins: Vec<Fields>,
    /// The form of each request to the token endpoint, with its `authorization` header.
    pub token_requests: Vec<Fields>,
    /// The form of each revocation.
    pub revocations: Vec<Fields>,
    /// How many times a spent refresh token came back, which revokes every token.
    pub replays: usize,
    /// Every code, token and secret that it gave out.
    pub secrets: Vec<String>,
    /// The names of the headers that reached the authorization server.
    pub issuer_headers: Vec<String>,
}

#[derive(Default)]
struct State {
    rules: Rules,
    seen: Seen,
    resource: String,
    issuer: String,
    /// The secret of each client.
    clients: HashMap<String, Option<String>>,
    /// The login that each code stands for.
    codes: HashMap<String, Fields>,
    access_tokens: HashMap<String, Grant>,
    refresh_tokens: HashMap<String, Grant>,
    /// The id of each DPoP proof.
    proofs: HashSet<String>,
}

#[derive(Clone)]
struct Grant {
    client: String,
    scope: String,
    /// The JWK that it is bound to, or null.
    key: Value,
}

/// `document`, with `fields` in place of its own.
fn patched(mut document: Value, fields: &Value) -> Value {
    for (name, value) in fields.as_object().into_iter().flatten() {
        document[name] = value.clone();
    }
    document
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no handler has panicked")
    }
}

/// An MCP server with the tools `echo` and `write`, which wants OAuth.
#[allow(missing_debug_implementations)]
pub struct Provider {
    /// The MCP server.
    pub server: TestServer,
    _issuer: TestServer,
    state: Shared,
}

impl Provider {
    /// Starts both servers. They need no runtime, and stop when dropped.
    pub fn start(rules: Rules) -> Self {
        Self::serving(Spec::new(), rules)
    }

    /// The same, around another MCP server.
    pub fn serving(spec: Spec, rules: Rules) -> Self {
        let state = Shared::default();
        let shared = state.clone();
        let issuer = TestServer::http_with(Spec::new(), move |_| issuer::routes(shared.clone()));
        let shared = state.clone();
        let server = TestServer::http_with(spec, move |router| {
            router.layer(middleware::from_fn_with_state(shared.clone(), guard::guard))
        });
        *state.lock() = State {
            rules,
            resource: format!("http://127.0.0.1:{}", server.port()),
            issuer: format!("http://127.0.0.1:{}", issuer.port()),
            clients: [(CLIENT_ID.into(), Some(CLIENT_SECRET.into()))].into(),
            ..State::default()
        };
        Self {
            server,
            _issuer: issuer,
            state,
        }
    }

    /// The MCP server's address.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// The authorization server's identifier.
    pub fn issuer(&self) -> String {
        self.state.lock().issuer.clone()
    }

    /// What it has been asked so far.
    pub fn seen(&self) -> Seen {
        self.state.lock().seen.clone()
    }

    /// Changes its behaviour from now on.
    pub fn change(&self, change: impl FnOnce(&mut Rules)) {
        change(&mut self.state.lock().rules);
    }

    /// Ends every access token before its time.
    pub fn expire_tokens(&self) {
        self.state.lock().access_tokens.clear();
    }

    /// Ends the refresh tokens too.
    pub fn revoke_logins(&self) {
        self.expire_tokens();
        self.state.lock().refresh_tokens.clear();
    }

    /// Takes a refresh token as one that it once gave to [`CLIENT_ID`], for the key of its last login.
    pub fn honour(&self, refresh_token: &str) {
        let tokens = &mut self.state.lock().refresh_tokens;
        let key = tokens.values().next().map(|grant| grant.key.clone());
        let grant = Grant {
            client: CLIENT_ID.into(),
            scope: "read".into(),
            key: key.unwrap_or_default(),
        };
        tokens.insert(refresh_token.into(), grant);
    }
}
