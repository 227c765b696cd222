//! The members of a registry, and the rules for changing them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::BoxFuture;
use mcp_bindgen::Error;
use tokio::sync::watch;

use super::catalog::Catalog;
use super::mounted::{Change, Mounted};
use crate::runtime::lock;
use crate::search::Indexer;
use crate::{Tool, address, misconfigured};

/// Held for every change of shape, since the checks for cycles and duplicates span registries.
static RESHAPING: Mutex<()> = Mutex::new(());

pub(super) type Resolver =
    Arc<dyn Fn(String, Arc<Node>) -> BoxFuture<'static, Result<Option<Tool>, Error>> + Send + Sync>;

#[derive(Clone)]
pub(super) enum Member {
    Tool(Tool),
    /// Both addresses are those of the registry in which it was made.
    Alias {
        name: String,
        target: String,
    },
    Server(Arc<Mounted>),
    Group(Arc<Node>),
}

pub(super) struct Node {
    members: Mutex<BTreeMap<String, Member>>,
    /// Made for a dotted name, and so removed with its last member.
    is_implied: bool,
    parents: Mutex<Vec<Weak<Node>>>,
    /// Built when first needed after a change.
    catalog: Mutex<Option<Arc<Catalog>>>,
    /// Touched when its tools change.
    pub(super) changed: watch::Sender<()>,
    /// Rises at any change, also of a server's prompts or resources.
    pub(super) revision: watch::Sender<u64>,
    pub(super) indexer: Indexer,
    pub(super) resolver: Mutex<Option<Resolver>>,
}

impl Member {
    /// Its tools, with the addresses that they have when it is at `address`.
    pub(super) fn tools(&self, address: &str) -> Vec<Tool> {
        let within = |tools: &[Tool]| tools.iter().map(|tool| tool.within(address)).collect();
        match self {
            Self::Tool(tool) => {
                vec![tool.within(address.rsplit_once('.').map_or("", |(group, _)| group))]
            }
            Self::Alias { .. } => Vec::new(),
            Self::Server(server) => within(&server.listing().tools),
            Self::Group(node) => within(node.catalog().tools()),
        }
    }

    fn servers(&self, address: &str) -> Vec<(String, Arc<Mounted>)> {
        match self {
            Self::Tool(_) | Self::Alias { .. } => Vec::new(),
            Self::Server(server) => vec![(address.to_owned(), Arc::clone(server))],
            Self::Group(node) => {
                let servers = node.servers().into_iter();
                servers
                    .map(|(name, server)| (address::join(address, &name), server))
                    .collect()
            }
        }
    }
}

impl Node {
    pub(super) fn new(indexer: Indexer, is_implied: bool) -> Arc<Self> {
        Arc::new(Self {
            members: Mutex::default(),
            is_implied,
            parents: Mutex::default(),
            catalog: Mutex::default(),
            changed: watch::Sender::default(),
            revision: watch::Sender::default(),
            indexer,
            resolver: Mutex::default(),
        })
    }

    pub(super) fn members(&self) -> BTreeMap<String, Member> {
        lock(&self.members).clone()
    }

    fn child(&self, name: &str) -> Option<Member> {
        lock(&self.members).get(name).cloned()
    }

    pub(super) fn member(self: &Arc<Self>, address: &str) -> Option<Member> {
        let mut names = address.split_terminator('.');
        names.try_fold(
            Member::Group(Arc::clone(self)),
            |member, name| match member {
                Member::Group(node) => node.child(name),
                _ => None,
            },
        )
    }

    /// Every server at any depth, by address.
    pub(super) fn servers(&self) -> Vec<(String, Arc<Mounted>)> {
        self.members()
            .iter()
            .flat_map(|(name, member)| member.servers(name))
            .collect()
    }

    pub(super) fn catalog(&self) -> Arc<Catalog> {
        let build = || {
            let tools = self
                .members()
                .iter()
                .flat_map(|(name, member)| member.tools(name))
                .collect();
            Arc::new(Catalog::new(tools, Arc::clone(&self.indexer)))
        };
        Arc::clone(lock(&self.catalog).get_or_insert_with(build))
    }

    /// No lock may be held: building a catalog takes them from the top down, and this goes up.
    fn note_change(&self, change: Change) {
        if change == Change::Tools {
            let outdated = lock(&self.catalog).take();
            drop(outdated);
        }
        self.revision.send_modify(|revision| *revision += 1);
        self.changed.send_if_modified(|()| change == Change::Tools);
        let parents = lock(&self.parents).clone();
        parents
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|parent| parent.note_change(change));
    }

    fn holds(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        let holds = |member: &Member| matches!(member, Member::Group(node) if node.holds(other));
        Arc::ptr_eq(self, other) || self.members().values().any(holds)
    }

    /// Whether `new` could be inserted, at `address` if that is known yet.
    pub(super) fn check_room(
        self: &Arc<Self>,
        address: Option<&str>,
        new: &Member,
    ) -> Result<(), Error> {
        if let Some(address) = address {
            self.deepest_group(address, new)?;
        }
        for (_, server) in new
            .servers("")
            .iter()
            .filter(|(_, server)| !server.options.shares_url)
        {
            let mut known = self.servers().into_iter();
            if let Some((group, _)) =
                known.find(|(_, known)| server.url.is_some() && known.url == server.url)
            {
                return Err(misconfigured(format!(
                    "that URL is already mounted, as `{group}`"
                )));
            }
        }
        Ok(())
    }

    /// The last group on the way to a free address, and the rest of the address.
    ///
    /// An alias's address is free for another alias.
    fn deepest_group<'a>(
        self: &Arc<Self>,
        address: &'a str,
        new: &Member,
    ) -> Result<(Arc<Self>, &'a str), Error> {
        let (mut node, mut rest) = (Arc::clone(self), address);
        loop {
            let (name, after) = rest.split_once('.').unwrap_or((rest, ""));
            match node.child(name) {
                None => return Ok((node, rest)),
                Some(Member::Alias { .. })
                    if after.is_empty() && matches!(new, Member::Alias { .. }) =>
                {
                    return Ok((node, rest));
                }
                Some(Member::Group(inner)) if !after.is_empty() => (node, rest) = (inner, after),
                Some(_) => {
                    let taken = &address[..address.len() - rest.len() + name.len()];
                    return Err(misconfigured(format!(
                        "the name `{taken}` is already taken"
                    )));
                }
            }
        }
    }

    pub(super) fn insert(self: &Arc<Self>, address: &str, new: Member) -> Result<(), Error> {
        let _reshaping = lock(&RESHAPING);
        let (mut node, mut rest) = self.deepest_group(address, &new)?;
        if matches!(&new, Member::Group(inner) if inner.holds(&node)) {
            return Err(misconfigured(format!(
                "nesting `{address}` would put a registry inside itself"
            )));
        }
        self.check_room(None, &new)?;
        while let Some((name, after)) = rest.split_once('.') {
            let inner = Self::new(Arc::clone(&self.indexer), true);
            node.adopt(name, Member::Group(Arc::clone(&inner)));
            (node, rest) = (inner, after);
        }
        let changes_tools = !matches!(new, Member::Alias { .. });
        node.adopt(rest, new);
        if changes_tools {
            node.note_change(Change::Tools);
        }
        Ok(())
    }

    fn adopt(self: &Arc<Self>, name: &str, member: Member) {
        match &member {
            Member::Tool(_) | Member::Alias { .. } => {}
            Member::Server(server) => {
                let parent = Arc::downgrade(self);
                let tell_parent = move |change| {
                    if let Some(parent) = parent.upgrade() {
                        parent.note_change(change);
                    }
                };
                _ = server.on_change.set(Box::new(tell_parent));
            }
            Member::Group(node) => lock(&node.parents).push(Arc::downgrade(self)),
        }
        lock(&self.members).insert(name.to_owned(), member);
    }

    pub(super) fn remove(self: &Arc<Self>, address: &str) -> bool {
        let reshaping = lock(&RESHAPING);
        let removed = self.take(address);
        // What a local tool captured is dropped with it, and may use a registry as it goes.
        drop(reshaping);
        removed.is_some()
    }

    fn take(self: &Arc<Self>, address: &str) -> Option<Member> {
        let (group, name) = address.rsplit_once('.').unwrap_or(("", address));
        let Member::Group(node) = self.member(group)? else {
            return None;
        };
        let removed = lock(&node.members).remove(name)?;
        if let Member::Group(inner) = &removed {
            let mut parents = lock(&inner.parents);
            if let Some(index) = parents
                .iter()
                .position(|parent| parent.as_ptr() == Arc::as_ptr(&node))
            {
                parents.swap_remove(index);
            }
        }
        if node.is_implied && lock(&node.members).is_empty() {
            self.take(group);
        }
        node.note_change(Change::Tools);
        Some(removed)
    }
}
