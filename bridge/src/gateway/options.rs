//! A gateway's settings, as they were given.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcp_bindgen::{Error, Manifest, Value, json};

use super::client::Client;
use crate::names::Naming;
use crate::{Registry, Tool};

/// Mounts the saved servers, and gives the management tools.
type StartManagement = Arc<dyn Fn(Registry) -> Result<Vec<Tool>, Error> + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(super) registry: Registry,
    pub(super) name: String,
    pub(super) version: String,
    pub(super) id: String,
    pub(super) is_id_random: bool,
    pub(super) instructions: Option<String>,
    pub(super) naming: Naming,
    pub(super) exposed: Vec<String>,
    pub(super) categories: Vec<String>,
    pub(super) hidden: Vec<String>,
    pub(super) denied_prefixes: Vec<String>,
    pub(super) max_depth: usize,
    pub(super) is_compact: bool,
    pub(super) is_typed: bool,
    pub(super) is_read_only: bool,
    /// The reviewed manifests of a locked gateway, by their server's address.
    pub(super) manifests: Option<Arc<HashMap<String, Manifest>>>,
    pub(super) requires_intent: bool,
    pub(super) management: Option<StartManagement>,
    pub(super) token: Option<String>,
    /// An empty list still means that every request needs a token.
    pub(super) clients: Option<Vec<Client>>,
    pub(super) audit_file: Option<PathBuf>,
    pub(super) hosts: Vec<String>,
    pub(super) origins: Vec<String>,
    pub(super) max_body_bytes: usize,
    pub(super) max_sessions: usize,
    pub(super) is_http: bool,
    /// Where local tools run, if requests are served on the thread of the connections.
    pub(super) runtime: Option<tokio::runtime::Handle>,
    /// When the gateway began to serve.
    pub(super) started: Option<Instant>,
    pub(super) start_wait: Duration,
    pub(super) idle_timeout: Duration,
    pub(super) drain_timeout: Duration,
}

impl Options {
    pub(super) fn new(registry: Registry) -> Self {
        Self {
            registry,
            name: "mcp-bindgen-gateway".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            id: format!("{:016x}", fastrand::u64(..)),
            is_id_random: true,
            max_depth: 8,
            max_body_bytes: 4 << 20,
            max_sessions: 256,
            start_wait: Duration::from_secs(10),
            idle_timeout: Duration::from_secs(10),
            drain_timeout: Duration::from_secs(30),
            ..Self::default()
        }
    }

    /// How much longer to wait for a server that has been starting `since` then.
    pub(super) fn wait_left(&self, since: Option<Instant>) -> Duration {
        (self.start_wait).saturating_sub(since.map_or(Duration::ZERO, |it| it.elapsed()))
    }

    pub(super) fn clients(&self) -> &[Client] {
        self.clients.as_deref().unwrap_or_default()
    }

    pub(super) fn requires_token(&self) -> bool {
        self.token.is_some() || self.clients.is_some()
    }

    /// The gateway's `serverInfo`.
    pub(super) fn identity(&self) -> Value {
        json!({ "name": self.name, "version": self.version })
    }
}
