//! The handle to a server, and the pool behind it.
//!
//! A [`Pool`] has a [`Link`](link::Link) for the program and one for each end user. A link has a
//! [`Slot`](slot::Slot) for each child, and a slot holds one session at a time.

mod link;
mod metrics;
mod pool;
mod registry;
mod shared;
mod slot;
mod tool_changes;
mod users;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::future::join_all;
use serde::Serialize;

pub(crate) use link::Turn;
pub use metrics::{Metrics, ToolMetrics};
pub use registry::shutdown;
pub use shared::Shared;
pub use tool_changes::ToolChanges;
pub(crate) use users::Lease;

use self::pool::Pool;
use crate::background::{self, lock};
use crate::opaque::Opaque;
use crate::{Call, Era, Error, Manifest, Reply, Server, Tool, call};

/// Where a connection is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// Not used yet, or closed. The next call opens it.
    Stopped,
    /// Starting the server, or in the handshake.
    Starting,
    /// Ready for calls.
    Running,
    /// Finishing its calls before it closes.
    Stopping,
    /// It could not be opened, or was lost.
    Failed,
}

/// The untyped handle to a server, under every generated client.
///
/// It opens on first use, once however many callers race, and again after a failure. Clones share
/// it, and it closes when the last is dropped. It works from any async runtime, or none.
///
/// ```no_run
/// # async fn example() -> Result<(), mcp_bindgen::Error> {
/// use mcp_bindgen::{Connection, Server, json};
///
/// let time = Connection::new(Server::stdio("uvx").arg("mcp-server-time"));
/// let reply = time.call("get_current_time", json!({ "timezone": "UTC" })).await?;
/// println!("{}", reply.text());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Connection {
    pub(crate) pool: Arc<Opaque<Pool>>,
    user: Option<Arc<str>>,
}

impl Connection {
    /// A connection of its own to `server`. Nothing happens until it is used.
    pub fn new(server: Server) -> Self {
        Self {
            pool: Arc::new(Opaque::new(Pool::new(server))),
            user: None,
        }
    }

    /// Calls a tool by name. `arguments` must serialise to an object, or to null for none.
    pub fn call(&self, tool: impl Into<String>, arguments: impl Serialize) -> Call<Reply> {
        call::untyped(self.clone(), tool.into(), serde_json::to_value(arguments))
    }

    /// Asks the server for its tools.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached, or does not give its whole list in time.
    pub async fn tools(&self) -> Result<Vec<Tool>, Error> {
        call::inquire(self, |session| async move { session.tools().await }).await
    }

    /// Asks the server for all that a manifest holds: its identity, instructions and tools.
    ///
    /// # Errors
    ///
    /// As for [`tools`](Self::tools).
    pub async fn manifest(&self) -> Result<Manifest, Error> {
        call::inquire(self, |session| async move { session.manifest().await }).await
    }

    /// Follows changes to the server's tools: those it announces, and each new session.
    ///
    /// This does not open the connection. To miss nothing, call it before [`tools`](Self::tools).
    pub fn tool_changes(&self) -> ToolChanges {
        let knowledge = &self.pool.knowledge;
        let changes = ToolChanges::new(knowledge.tool_changes.subscribe());
        knowledge.follows_changes.store(true, Ordering::Relaxed);
        for link in self.pool.all_links() {
            for session in link.running() {
                background::spawn(async move { session.subscribe_if_wanted().await });
            }
        }
        changes
    }

    /// That end user's own connection, with a token from [`Server::bearer_with`].
    ///
    /// Users never share a session or a token. Their connections are pooled by id, up to
    /// [`Server::max_users`], and closed when idle; the handle stays good and opens a new one.
    #[must_use]
    pub fn for_user(&self, id: impl AsRef<str>) -> Self {
        Self {
            pool: Arc::clone(&self.pool),
            user: Some(id.as_ref().into()),
        }
    }

    /// The server's name in errors and logs.
    pub fn name(&self) -> &str {
        &self.pool.described.name
    }

    /// The description that this connection was made from.
    pub fn server(&self) -> &Server {
        &self.pool.described
    }

    /// The era of the protocol that the server speaks, once it has been reached.
    pub fn era(&self) -> Option<Era> {
        *lock(&self.pool.knowledge.era)
    }

    /// Where the connection is in its life.
    pub fn state(&self) -> State {
        let link = self.pool.link(self.user.as_deref());
        link.map_or(State::Stopped, |link| link.state())
    }

    /// Counts and latencies so far.
    pub fn metrics(&self) -> Metrics {
        self.pool.metrics()
    }

    /// Lets calls in flight finish, then ends the session and waits for a child to exit.
    ///
    /// Its users' connections close too, unless this is one of them. A later call opens it again.
    pub async fn close(&self) {
        self.pool.users.accept_loss(self.user.as_deref());
        let links = match &self.user {
            None => self.pool.all_links(),
            Some(user) => self.pool.link(Some(user)).into_iter().collect(),
        };
        join_all(links.iter().map(|link| link.close())).await;
    }

    pub(crate) async fn lease(&self) -> Result<Lease, Error> {
        self.pool.lease(self.user.as_ref()).await
    }
}

impl From<Server> for Connection {
    fn from(server: Server) -> Self {
        Self::new(server)
    }
}

impl From<&Self> for Connection {
    fn from(connection: &Self) -> Self {
        connection.clone()
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection")
            .field("server", self.server())
            .field("state", &self.state())
            .finish_non_exhaustive()
    }
}
