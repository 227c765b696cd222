//! A tree of local tools, mounted servers and other registries.

mod catalog;
mod follow;
mod group;
mod mount;
mod mounted;
mod relay;
mod resolve;
mod sender;
mod tree;

use std::fmt;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::join_all;
use futures_util::{Stream, StreamExt, stream};
use mcp_bindgen::Error;
use tokio::sync::watch;

pub(crate) use catalog::Catalog;
pub use group::Group;
pub use mount::Mount;
pub(crate) use mount::ResultReader;
pub(crate) use mounted::{Lists, Mounted, Resources};
pub(crate) use relay::{
    ELICIT, Listener, Recipient, Relay, UPDATED, with_elicitation, with_sampling,
};

use self::tree::{Member, Node};
use crate::search::Indexer;
use crate::{FullText, Hit, Ranker, Tool, address, search};

/// Tools by address: local functions, mounted servers and nested registries.
///
/// Clones share it, and it can be changed while calls run. Wherever an address is taken, the path
/// form `o://dev/github` means the same as `dev.github`.
#[derive(Clone)]
pub struct Registry {
    node: Arc<Node>,
}

impl Registry {
    /// An empty registry that searches by [`FullText`].
    pub fn new() -> Self {
        Self::with_ranker(FullText::new())
    }

    /// An empty registry that searches with `ranker`.
    pub fn with_ranker(ranker: impl Ranker) -> Self {
        Self {
            node: Node::new(search::indexer(ranker), false),
        }
    }

    /// Adds a tool. Dots in its name make groups.
    ///
    /// # Errors
    ///
    /// [`Config`](mcp_bindgen::ErrorKind::Config), if the name is taken or is not a valid one.
    pub fn add(&self, tool: Tool) -> Result<(), Error> {
        let address = address::checked(tool.name())?;
        let name = address.rsplit('.').next().unwrap_or_default();
        self.node.insert(&address, Member::Tool(tool.renamed(name)))
    }

    /// Lists a server's tools, adds them as a group, and follows their changes from then on.
    ///
    /// It takes a [`Mount`], or a `Connection` or `Server` to mount with no options.
    ///
    /// # Errors
    ///
    /// The connection's, or [`Config`](mcp_bindgen::ErrorKind::Config) if the name or the URL is taken.
    pub async fn mount(&self, mount: impl Into<Mount>) -> Result<Group, Error> {
        let mounted = Mounted::new(mount.into());
        // Before the server is started for nothing. Inserting checks again.
        let chosen = mounted.chosen_address()?;
        self.node
            .check_room(chosen.as_deref(), &Member::Server(Arc::clone(&mounted)))?;
        let changes = mounted.changes();
        mounted.refresh().await?;
        let address = chosen.unwrap_or_else(|| mounted.own_name());
        let member = Member::Server(Arc::clone(&mounted));
        self.node.insert(&address, member.clone())?;
        mounted.follow(changes);
        Ok(Group::of(&address, &member))
    }

    /// Adds a server's group at once, and fills it when the server answers.
    ///
    /// A server that is down is tried again, with pauses of up to 30 s. Unless it is given a name,
    /// the group has that of the connection. Returns the group's address.
    ///
    /// # Errors
    ///
    /// [`Config`](mcp_bindgen::ErrorKind::Config), if the name or the URL is taken.
    pub fn mount_in_background(&self, mount: impl Into<Mount>) -> Result<String, Error> {
        let mounted = Mounted::new(mount.into());
        let address = mounted
            .chosen_address()?
            .unwrap_or_else(|| mounted.own_name());
        self.node
            .insert(&address, Member::Server(Arc::clone(&mounted)))?;
        mounted.follow(mounted.changes());
        Ok(address)
    }

    /// Waits until every server has either listed its tools or failed to, at least once.
    pub async fn settled(&self) {
        let servers = self.node.servers();
        join_all(servers.iter().map(|(_, it)| it.settled().boxed())).await;
    }

    /// Makes another registry a group of this one. Later changes to it show here too.
    ///
    /// # Errors
    ///
    /// [`Config`](mcp_bindgen::ErrorKind::Config), if the name or a URL is taken, or `registry` holds this one.
    pub fn nest(&self, address: &str, registry: &Self) -> Result<(), Error> {
        self.node.insert(
            &address::checked(address)?,
            Member::Group(Arc::clone(&registry.node)),
        )
    }

    /// Removes a local tool, an alias or a group, and says whether there was one. Calls under way finish.
    ///
    /// A connection that the registry made closes after its last call. One that was lent stays open.
    pub fn remove(&self, address: &str) -> bool {
        self.node.remove(&address::dotted(address))
    }

    /// Every tool, sorted by address.
    pub fn tools(&self) -> Vec<Tool> {
        self.catalog().tools().to_vec()
    }

    /// Describes the group at an address, or the whole registry for the empty one.
    pub fn describe(&self, address: &str) -> Option<Group> {
        let address = address::dotted(address);
        match self.node.member(&address)? {
            Member::Tool(_) | Member::Alias { .. } => None,
            member => Some(Group::of(&address, &member)),
        }
    }

    /// Up to `limit` tools that fit what someone wants to do, best first.
    ///
    /// # Errors
    ///
    /// The [`Ranker`]'s. [`FullText`] never fails.
    pub async fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        self.catalog().search(query, limit).await
    }

    /// Yields after the tools have changed. Changes in quick succession count as one.
    pub fn changes(&self) -> impl Stream<Item = ()> + Send + Unpin + use<> {
        let changes = stream::unfold(self.node.changed.subscribe(), |mut changed| async {
            changed.changed().await.ok().map(|()| ((), changed))
        });
        changes.boxed()
    }

    /// Rises at any change, also of a server's prompts or resources.
    pub(crate) fn revision(&self) -> &watch::Sender<u64> {
        &self.node.revision
    }

    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        self.node.catalog()
    }

    /// Every server at any depth, by address.
    pub(crate) fn servers(&self) -> Vec<(String, Arc<Mounted>)> {
        self.node.servers()
    }

    pub(crate) fn indexer(&self) -> Indexer {
        Arc::clone(&self.node.indexer)
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members: Vec<_> = self.node.members().into_keys().collect();
        f.debug_struct("Registry")
            .field("members", &members)
            .finish()
    }
}
