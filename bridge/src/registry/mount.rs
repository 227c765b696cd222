use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use mcp_bindgen::{Bindings, Connection, Reply, Server, Value};
use mcp_bindgen_manifest::Patterns;

use crate::address::{add_pattern, name_from};

type Filter = Arc<dyn Fn(&mcp_bindgen::Tool) -> bool + Send + Sync>;

/// Gives the JSON text of a reply's value, or says why it has none.
pub(crate) type ResultReader = Arc<dyn Fn(&Reply) -> Result<String, String> + Send + Sync>;

/// A server to [mount](crate::Registry::mount), and how.
#[derive(Clone)]
#[must_use]
pub struct Mount {
    pub(super) connection: Connection,
    pub(super) options: MountOptions,
}

#[derive(Clone, Default)]
pub(crate) struct MountOptions {
    pub(super) name: Option<String>,
    pub(super) version: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) prefix: String,
    pub(crate) category: Option<Arc<str>>,
    pub(super) timeout: Option<Duration>,
    pub(super) retries: Option<u32>,
    pub(super) is_per_user: bool,
    pub(crate) is_relayed: bool,
    pub(super) shares_url: bool,
    /// By the name that the server gives the tool.
    pub(crate) result_types: HashMap<String, (Arc<Value>, ResultReader)>,
    allowed: Option<Patterns>,
    denied: Patterns,
    filters: Vec<Filter>,
}

impl MountOptions {
    pub(super) fn admits(&self, tool: &mcp_bindgen::Tool) -> bool {
        // A denial must hold whichever of the two names it was written with.
        let prefixed = format!("{}{}", self.prefix, tool.name());
        let is_in = |patterns: &Patterns| patterns.matches_any(&[tool.name(), &prefixed]);
        self.allowed.as_ref().is_none_or(is_in)
            && !is_in(&self.denied)
            && self.filters.iter().all(|admits| admits(tool))
    }
}

impl Mount {
    /// Mounts a `Connection`, which stays its owner's, or makes one to a `Server`.
    pub fn new(server: impl Into<Self>) -> Self {
        server.into()
    }

    /// Mounts a generated client's connection, with only the tools that its declaration binds.
    pub fn client<B: Bindings>(client: &B) -> Self {
        let bound = B::TOOLS;
        Self::new(client.connection()).filter(move |tool| bound.contains(&tool.name()))
    }

    /// The group's address, in place of the server's own name. Dots make groups around it.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.options.name = Some(name.into());
        self
    }

    /// The group's version, in place of the server's own.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.options.version = Some(version.into());
        self
    }

    /// The group's description, in place of the server's instructions.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.options.description = Some(description.into());
        self
    }

    /// Puts this text before the name of each tool.
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.options.prefix = prefix.into();
        self
    }

    /// Puts each tool in this category.
    pub fn category(mut self, category: impl AsRef<str>) -> Self {
        self.options.category = Some(category.as_ref().into());
        self
    }

    /// Registers only the tools that these name. `*` stands for any text, and no names allow none.
    pub fn allow(mut self, patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let allowed = self.options.allowed.get_or_insert_default();
        patterns
            .into_iter()
            .for_each(|pattern| add_pattern(allowed, pattern.as_ref()));
        self
    }

    /// Leaves out the tools that these name, even if they are allowed.
    pub fn deny(mut self, patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        patterns
            .into_iter()
            .for_each(|pattern| add_pattern(&mut self.options.denied, pattern.as_ref()));
        self
    }

    /// Leaves out the tools for which `admits` is false.
    pub fn filter(
        mut self,
        admits: impl Fn(&mcp_bindgen::Tool) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.options.filters.push(Arc::new(admits));
        self
    }

    /// The deadline of each call, in place of the connection's.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.options.timeout = Some(timeout);
        self
    }

    /// How many times a call is tried again where that is safe, in place of the connection's.
    pub fn retries(mut self, retries: u32) -> Self {
        self.options.retries = Some(retries);
        self
    }

    /// Makes each call on the [calling user's](crate::Context::user) own connection.
    ///
    /// This is for a server that has a token callback already. Tools are listed with no user.
    pub fn per_user(mut self) -> Self {
        self.options.is_per_user = true;
        self
    }

    /// Asks `token` for the bearer token of the [calling user](crate::Context::user), as
    /// [`Server::bearer_with`] does. It is given `None` for listing, and for a call with no user.
    ///
    /// The group then has a connection of its own to the same server.
    pub fn bearer_with<F, E>(
        mut self,
        token: impl Fn(Option<String>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
    {
        self.connection = Connection::new(self.connection.server().clone().bearer_with(token));
        self.per_user()
    }

    /// Tells the server that it may ask for input and sampling, for a [`Gateway`](crate::Gateway)
    /// to pass on. Its questions, logs and notifications then go to the gateway's callers alone.
    ///
    /// The group has a connection of its own, and the server's handlers for these are not used.
    pub fn relay(mut self) -> Self {
        self.options.is_relayed = true;
        self
    }

    /// Gives a tool a type in a [typed](crate::Gateway::typed) gateway, in place of any template.
    ///
    /// `read` gives JSON text that fits `schema`, or says why the reply has none.
    pub fn result_type(
        mut self,
        tool: impl Into<String>,
        schema: Value,
        read: impl Fn(&Reply) -> Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        let types = &mut self.options.result_types;
        types.insert(tool.into(), (Arc::new(schema), Arc::new(read)));
        self
    }

    /// The name that [`mount_in_background`](crate::Registry::mount_in_background) gives the group
    /// if it has no other.
    pub fn default_name(&self) -> String {
        name_from(self.connection.name())
    }

    /// Mounts it even if another group has the same URL, as for a second account.
    pub fn share_url(mut self) -> Self {
        self.options.shares_url = true;
        self
    }
}

impl From<Connection> for Mount {
    fn from(connection: Connection) -> Self {
        Self {
            connection,
            options: MountOptions::default(),
        }
    }
}

impl From<&Connection> for Mount {
    fn from(connection: &Connection) -> Self {
        connection.clone().into()
    }
}

impl From<Server> for Mount {
    fn from(server: Server) -> Self {
        Connection::new(server).into()
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mount")
            .field("connection", &self.connection)
            .field("name", &self.options.name)
            .finish_non_exhaustive()
    }
}
