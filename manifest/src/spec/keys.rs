//! Every key about a server.
//!
//! A row is the whole of a key: its meaning, name, type, reader, scope, an example, and any default.
//! It becomes a key of the macro and of config files, a field of the spec, and a row of
//! `docs/reference/declaration.md`, which `UPDATE_DOCS=1 cargo test --test declared` rewrites.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::choices::{Auth, Capability, Era, Grant, Transport, Verify};
use super::forms::{
    any_text, choice, count, duration, entries, flag, flag_or_text, headers, list, number, one_of,
    parameters, path, patterns, port, program, proxy, text, url, variable, variables, words,
};
use super::setting::Setting;
use super::table::{keys, section};
use super::template::Text;
use crate::text::{Entry, Fails, Results};

keys! {
    /// Where a server is, and how to treat it. A field is `None` until something sets it.
    ServerSpec {
        /// A streamable HTTP server
        url: Text = url, Address, r#""https://example.com/mcp""#;
        /// Sent with every request
        headers: Vec<(Text, Text)> = headers, Http, r#"{ "X-Team" = "${TEAM}" }"#;
        /// A fixed token
        bearer: Text = text, Http, r#""${TOKEN}""#;
        /// The older HTTP+SSE
        transport: Transport = choice, Http, r#""sse""#;
        /// Log in with OAuth 2.1
        auth: Auth = choice, Http, r#""oauth""#;
        /// The same, with [settings](auth.md#settings)
        oauth: OAuthSpec = |it| section(OAuthSpec::KEYS, it), Http, r#"{ client_id = "app" }"#;
        /// A private authority to trust
        ca_cert: Text = path, Http, r#""ca.pem""#;
        /// A certificate to show
        client_cert: Text = path, Http, r#""me.pem""#;
        /// Its private key
        client_key: Text = path, Http, r#""me.key""#;
        /// In place of the environment's
        proxy: Text = proxy, Http, r#""socks5://gate:1080""#;
        /// Only HTTP/2, or only HTTP/1.1
        http2: bool = flag, Http, "true";
        /// Reuse connections
        keep_alive: bool = flag, Http, "false", default true;
        /// Keep the cookies that the server sets
        cookies: bool = flag, Http, "false", default true;
        /// Try the other transport if one is refused
        detect_transport: bool = flag, Http, "false", default true;

        /// A [child process](connections.md#child-processes)
        command: Text = program, Address, r#""uvx""#;
        /// Its arguments
        args: Vec<Text> = |it| list(it, any_text), Stdio, r#"["mcp-server-time"]"#;
        /// Its variables
        env: Vec<(String, Text)> = variables, Stdio, r#"{ "KEY" = "${KEY}" }"#;
        /// Its working directory
        cwd: Text = path, Stdio, r#""data""#;
        /// Give it your whole environment
        inherit_env: bool = flag, Stdio, "true", default false;
        /// Its time to exit once its input is closed
        exit_timeout: Duration = duration, Stdio, r#""10s""#, default Duration::from_secs(2);

        /// The [config file](config.md) with its entry. With no address, `.mcp.json`
        config: Text = text, Address, r#""mcp.json""#;

        /// The [variables](#variables) that are not secrets
        public: Vec<String> = |it| list(it, variable), Any, r#"["NOTES"]"#;
        /// [Templates](text.md) that turn a tool's text into fields
        results: BTreeMap<String, Entry> = entries, Any, r#"{ "add" = { text = "Sum: {sum:i64}" } }"#;
        /// Texts that are [failures](text.md#failures)
        fails: Fails = patterns, Any, r#"["Error: *"]"#;

        /// The deadline of a call
        timeout: Duration = duration, Any, r#""30s""#, default Duration::from_secs(60);
        /// The time to start and answer
        connect_timeout: Duration = duration, Any, r#""2m""#, default Duration::from_secs(60);
        /// Stop an unused server
        idle_timeout: Duration = duration, Any, r#""10m""#;
        /// Further calls [wait their turn](#one-call-at-a-time)
        max_in_flight: usize = count, Any, "1";
        /// Copies of the server to run
        children: usize = count, Any, "4", default 1;
        /// Further tries, where that is safe
        retries: u32 = number, Any, "0", default 2;
        /// Repeat a read-only call that may have run
        retry_read_only: bool = flag, Any, "false", default true;
        /// Replace a lost session, and so its state
        reconnect: bool = flag, Any, "false", default true;
        /// The largest message accepted
        max_message_bytes: usize = count, Any, "1000000", default 64 << 20;
        /// End users connected at once
        max_users: usize = count, Any, "32", default 256;
        /// Let [end users](connections.md#many-end-users) share its fixed secrets
        share_credentials: bool = flag, Any, "true", default false;
        /// Close an end user's unused connection
        user_idle_timeout: Duration = duration, Any, r#""1m""#, default Duration::from_secs(300);
        /// Check arguments against the whole schema; needs the feature `validate`
        validate_arguments: bool = flag, Any, "true", default false;
        /// All of a gateway's callers use [one session](../bridge/gateway.md#sessions)
        share_session: bool = flag, Any, "true", default false;
        /// Or `"deny"`: [compare the live server](../guide/drift.md) with the manifest
        verify: Verify = choice, Any, r#""warn""#;
        /// Or `"modern"`: skip detecting the protocol's generation
        era: Era = choice, Any, r#""legacy""#;
        /// The folders that the server may work in
        roots: Vec<Text> = |it| list(it, path), Any, r#"["notes"]"#;
        /// Also `"elicitation"`, `"roots"`, `"apps"`: what the command offers, for a server that lists some tools only then
        capabilities: Vec<Capability> = |it| list(it, choice), Any, r#"["sampling"]"#;
    }
}

impl ServerSpec {
    /// Whether it says where the server is, without a config file.
    pub fn has_address(&self) -> bool {
        self.url.is_some() || self.command.is_some()
    }

    /// Its keys `results` and `fails`.
    pub fn text_results(&self) -> Results {
        Results {
            fails: self.fails.clone(),
            tools: self.results.clone().unwrap_or_default(),
        }
    }

    /// The name of each variable that its keys use.
    pub fn variables(&self) -> BTreeSet<String> {
        let mut texts = Vec::new();
        self.texts(&mut texts);
        texts.into_iter().flat_map(Text::variables).collect()
    }

    /// Whether errors and logs may show the value of this variable.
    pub fn is_public(&self, variable: &str) -> bool {
        self.public.iter().flatten().any(|name| name == variable)
    }

    /// Runs before `over` is laid over these keys, for what depends on more than one value.
    fn make_way_for(&mut self, over: &mut Self) {
        if over.client_cert.is_some() {
            self.client_key = None;
        }
        // Unlike other lists, arguments add up.
        if let (Some(ours), Some(theirs)) = (&mut self.args, &mut over.args) {
            theirs.splice(..0, ours.drain(..));
        }
    }
}

const AUTH_METHODS: &[&str] = &["client_secret_basic", "client_secret_post", "none"];

const ALGORITHMS: &[&str] = &["ES256", "ES384", "RS256", "PS256", "EdDSA"];

keys! {
    /// The keys of `oauth`.
    OAuthSpec {
        /// A client that was registered beforehand
        client_id: Text = text, Http, r#""my-app""#;
        /// Its secret
        client_secret: Text = text, Http, r#""${SECRET}""#;
        /// The address of a client ID metadata document
        client_metadata_url: Text = url, Http, r#""https://example.com/client.json""#;
        /// What to ask for, separated by spaces
        scopes: Text = words, Http, r#"["read", "write"]"#;
        /// The port of the redirect
        callback_port: Text = port, Http, "8976";
        /// The whole redirect address
        redirect_uri: Text = text, Http, r#""http://localhost:8976/done""#;
        /// How to log in
        grant: Grant = choice, Http, r#""client_credentials""#;
        /// The folder of stored logins
        store: Text = text, Http, r#""/var/lib/app""#;
        /// Whether a call may start a login that needs a person
        interactive: bool = flag, Http, "false";
        /// How long a person has to log in
        login_timeout: Duration = duration, Http, r#""1m""#, default Duration::from_secs(300);
        /// Whether a refresh names the server
        resource_on_refresh: bool = flag, Http, "false", default true;
        /// The only authorization server that may get the secret
        issuer: Text = url, Http, r#""https://id.example.com""#;
        /// The server's identifier, or `false` for none
        resource: Text = flag_or_text, Http, "false";
        /// More parameters of the authorization request
        params: Vec<(String, Text)> = parameters, Http, r#"{ access_type = "offline" }"#;
        /// How the secret is sent
        token_endpoint_auth_method: Text = |it| one_of(it, AUTH_METHODS), Http, r#""none""#;
        /// A key in PEM, in place of a secret
        private_key: Text = text, Http, r#""${KEY}""#;
        /// The same, in a file
        private_key_file: Text = path, Http, r#""key.pem""#;
        /// The key's `kid`
        key_id: Text = text, Http, r#""2026""#;
        /// What the key signs with
        signing_algorithm: Text = |it| one_of(it, ALGORITHMS), Http, r#""PS256""#;
        /// A workload's JWT
        assertion: Text = text, Http, r#""${JWT}""#;
        /// The same, in a file
        assertion_file: Text = path, Http, r#""/run/token""#;
        /// The client at the organization's identity provider
        idp_client_id: Text = text, Http, r#""my-app""#;
        /// Its secret
        idp_client_secret: Text = text, Http, r#""${SECRET}""#;
        /// The user's ID token
        id_token: Text = text, Http, r#""${ID_TOKEN}""#;
        /// The identity provider
        idp_issuer: Text = url, Http, r#""https://sso.example.com""#;
        /// Where the authorization server's metadata is
        auth_server_metadata_url: Text = url, Http, r#""https://id.example.com/metadata""#;
        /// The login page of a provider with no metadata
        authorization_url: Text = url, Http, r#""https://id.example.com/authorize""#;
        /// Its token endpoint
        token_url: Text = url, Http, r#""https://id.example.com/token""#;
        /// Whether tokens are bound to a key
        dpop: bool = flag, Http, "true";
    }
}

impl OAuthSpec {
    fn make_way_for(&mut self, over: &mut Self) {
        if over.redirect_uri.is_some() {
            self.callback_port = None;
        }
        // A client proves itself in one way.
        let proofs = [
            &over.client_secret,
            &over.private_key,
            &over.private_key_file,
        ];
        if proofs.iter().any(|proof| proof.is_some()) {
            (self.client_secret, self.private_key, self.private_key_file) = (None, None, None);
        }
    }
}
