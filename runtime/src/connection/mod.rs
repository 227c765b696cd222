//! The handle to a server.

mod changes;
mod manifest;
mod requests;
mod shared;

use std::fmt;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::join_all;

pub use changes::Changes;
#[cfg(feature = "tower")]
pub(crate) use requests::{any_request, object};
pub use shared::Shared;

use crate::background::{self, lock};
use crate::pool::PoolHandle;
use crate::protocol::Topic;
use crate::{Era, Metrics, Server, State, Value};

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
    pub(crate) handle: PoolHandle,
}

impl Connection {
    /// A connection of its own to `server`. Nothing happens until it is used.
    pub fn new(server: Server) -> Self {
        #[cfg(feature = "record")]
        let server = server.with_recorder();
        Self {
            handle: PoolHandle::new(server),
        }
    }

    /// Follows changes to the server's tools: those it announces, each new session, and the end of
    /// the time for which it said that a listing holds.
    ///
    /// This does not open the connection. To miss nothing, call it before [`tools`](Self::tools).
    pub fn tool_changes(&self) -> Changes {
        self.follow(Topic::Tools)
    }

    /// The same as [`tool_changes`](Self::tool_changes), for prompts.
    pub fn prompt_changes(&self) -> Changes {
        self.follow(Topic::Prompts)
    }

    /// The same as [`tool_changes`](Self::tool_changes), for the lists of resources and templates.
    pub fn resource_changes(&self) -> Changes {
        self.follow(Topic::Resources)
    }

    fn follow(&self, topic: Topic) -> Changes {
        let pool = &self.handle.pool;
        let changes = Changes::new(pool.state.follow(topic));
        for sessions in pool.all_sessions() {
            for session in sessions.running() {
                background::spawn(async move { session.subscribe_if_wanted().await });
            }
        }
        changes
    }

    /// That end user's own connection, with a token from [`Server::bearer_with`].
    ///
    /// Users never share a session or a bearer token. Their connections are pooled by id, up to
    /// [`Server::max_users`], and closed when idle; the handle stays good and opens a new one.
    ///
    /// They do share the server's headers, `env`, arguments and client certificate, and a warning
    /// names those that look like a credential.
    #[must_use]
    pub fn for_user(&self, id: impl AsRef<str>) -> Self {
        let handle = PoolHandle {
            pool: Arc::clone(&self.handle.pool),
            user: Some(id.as_ref().into()),
        };
        Self { handle }
    }

    /// The server's name in errors and logs.
    pub fn name(&self) -> &str {
        self.handle.server_name()
    }

    /// The description that this connection was made from.
    pub fn server(&self) -> &Server {
        &self.handle.pool.described
    }

    /// The JSON Schema of what [`Reply::templated_json`](crate::Reply::templated_json) gives for
    /// this tool, if the server's key `results` says how its text is read.
    pub fn template_schema(&self, tool: &str) -> Option<Value> {
        let entries = self.handle.pool.server().ok()?.spec.results.as_ref()?;
        Some(entries.get(tool)?.reading()?.schema())
    }

    /// The era of the protocol that the server speaks, once it has been reached.
    pub fn era(&self) -> Option<Era> {
        *lock(&self.handle.pool.state.era)
    }

    /// Where the connection is in its life.
    pub fn state(&self) -> State {
        (self.handle.sessions()).map_or(State::Stopped, |sessions| sessions.state())
    }

    /// Counts and latencies so far.
    pub fn metrics(&self) -> Metrics {
        self.handle.pool.metrics()
    }

    /// Lets calls in flight finish, then ends the session and waits for a child to exit.
    ///
    /// Its users' connections close too, unless this is one of them. A later call opens it again.
    pub async fn close(&self) {
        let PoolHandle { pool, user } = &self.handle;
        pool.users.accept_loss(user.as_deref());
        let closing = match user {
            None => pool.all_sessions(),
            Some(_) => self.handle.sessions().into_iter().collect(),
        };
        join_all(closing.iter().map(|sessions| sessions.close().boxed())).await;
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
