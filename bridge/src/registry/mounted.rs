//! A server in a registry: one session with it, and what it lists there.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::time::{Duration, Instant};

use futures_util::{FutureExt, StreamExt, stream};
use mcp_bindgen::protocol::code;
use mcp_bindgen::{Connection, Era, Error, Manifest, Resource, Server, State, Value};
use mcp_bindgen_manifest::ResourceTemplate;
use tokio::sync::{Semaphore, watch};

use super::follow::{Followed, Follower};
use super::mount::{Mount, MountOptions};
use super::relay::Relay;
use super::sender::Sender;
use crate::runtime::lock;
use crate::tool::Counts;
use crate::{Context, Tool, address};

/// How many sessions that serve one request each may run at once. Each may be a process.
const SINGLE_USE_SESSIONS: usize = 32;

/// Which of a server's lists have changed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Tools,
    /// Its prompts, resources or capabilities.
    Other,
}

type OnChange = Box<dyn Fn(Change) + Send + Sync>;

pub(crate) struct Mounted {
    pub(crate) connection: Connection,
    pub(crate) options: MountOptions,
    /// Only to compare: it may hold a secret.
    pub(super) url: Option<String>,
    pub(crate) has_roots: bool,
    /// Whether `results` or `fails` say how its replies are read.
    pub(crate) has_text_rules: bool,
    /// Whether all of a gateway's callers use this one session.
    pub(crate) is_shared: bool,
    /// Holds its `max_in_flight` across the sessions of a gateway's callers.
    turns: Option<Arc<Semaphore>>,
    single_use_turns: Arc<Semaphore>,
    single_use_warning: Once,
    pub(crate) counts: Arc<Counts>,
    /// Tells whoever holds it. This must not block.
    pub(super) on_change: OnceLock<OnChange>,
    pub(crate) sender: Sender,
    pub(crate) since: Instant,
    listing: Mutex<Arc<Lists>>,
    is_settled: watch::Sender<bool>,
    follower: OnceLock<Follower>,
    /// `None` until the first attempt to list them has ended.
    resources: watch::Sender<Option<Arc<Resources>>>,
    /// Started only for a gateway.
    resource_follower: OnceLock<Follower>,
    /// Whether a gateway has called a tool since it last asked for the list.
    was_called: AtomicBool,
}

/// What the server last listed, which stays while it is down.
#[derive(Clone, Default)]
pub(crate) struct Lists {
    pub(crate) manifest: Option<Arc<Manifest>>,
    pub(crate) tools: Vec<Tool>,
    pub(super) skipped: Vec<String>,
    pub(crate) capabilities: Value,
    pub(crate) era: Option<Era>,
    /// Why the latest attempt failed.
    pub(crate) error: Option<Error>,
}

#[derive(Default, PartialEq)]
pub(crate) struct Resources {
    pub(crate) listed: Vec<Resource>,
    pub(crate) templates: Vec<ResourceTemplate>,
}

impl Mounted {
    pub(super) fn new(mount: Mount) -> Arc<Self> {
        Self::with_turns(mount, Arc::default(), None)
    }

    fn with_turns(mount: Mount, counts: Arc<Counts>, turns: Option<Arc<Semaphore>>) -> Arc<Self> {
        let spec = mount.connection.server().resolved_spec();
        let (mut connection, relay) = (mount.connection, Arc::<Relay>::default());
        if mount.options.is_relayed {
            connection = Connection::new(relay.attach(&connection, &spec));
        }
        Arc::new(Self {
            url: connection.server().url().map(comparable),
            has_roots: spec.roots.is_some(),
            has_text_rules: spec.results.is_some() || spec.fails.is_some(),
            is_shared: spec.share_session(),
            turns: (spec.max_in_flight)
                .map(|most| Semaphore::new(most.clamp(1, Semaphore::MAX_PERMITS)).into()),
            single_use_turns: Semaphore::new(SINGLE_USE_SESSIONS).into(),
            single_use_warning: Once::new(),
            sender: Sender {
                connection: connection.clone(),
                relay: mount.options.is_relayed.then_some(relay),
                timeout: mount.options.timeout,
                retries: mount.options.retries,
                is_per_user: mount.options.is_per_user,
                turns,
            },
            connection,
            options: mount.options,
            counts,
            on_change: OnceLock::new(),
            since: Instant::now(),
            listing: Mutex::default(),
            is_settled: watch::Sender::new(false),
            follower: OnceLock::new(),
            resources: watch::Sender::new(None),
            resource_follower: OnceLock::new(),
            was_called: AtomicBool::new(false),
        })
    }

    /// The same server with a session and lists of its own, in no registry. It starts at once.
    pub(crate) fn duplicate(
        &self,
        on_change: impl Fn(Change) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let duplicate = self.another(self.connection.server().clone(), self.turns.clone());
        _ = duplicate.on_change.set(Box::new(on_change));
        duplicate.follow(duplicate.changes());
        duplicate
    }

    /// Whether nothing of one request is left for the next: true of a modern HTTP server.
    pub(crate) fn is_stateless(&self) -> bool {
        self.url.is_some() && lock(&self.listing).era == Some(Era::Modern)
    }

    /// A session with no lists, for requests whose callers cannot be told apart. Unless the server
    /// is stateless, it must serve only one. It starts with its first request.
    pub(crate) fn anonymous(&self, is_stateless: bool) -> Arc<Self> {
        let server = self.connection.server().clone();
        let server = self.listing().era.into_iter().fold(server, Server::era);
        let session = if is_stateless {
            self.another(server.cookies(false), self.turns.clone())
        } else {
            self.single_use_warning.call_once(|| {
                tracing::warn!(
                    "a caller has no session id, so each of its requests gets a new session of {:?}; to keep state between them, list it in --clients, or set `share_session` for the server",
                    self.connection.name()
                );
            });
            let turns = self.turns.as_ref().unwrap_or(&self.single_use_turns);
            self.another(server, Some(Arc::clone(turns)))
        };
        session.is_settled.send_replace(true);
        session
    }

    fn another(&self, server: Server, turns: Option<Arc<Semaphore>>) -> Arc<Self> {
        let mount = Mount {
            connection: Connection::new(server),
            options: self.options.clone(),
        };
        Self::with_turns(mount, Arc::clone(&self.counts), turns)
    }

    pub(crate) fn listing(&self) -> Arc<Lists> {
        Arc::clone(&lock(&self.listing))
    }

    pub(super) fn chosen_address(&self) -> Result<Option<String>, Error> {
        let name = self.options.name.as_deref();
        name.map(address::checked).transpose()
    }

    pub(super) fn own_name(&self) -> String {
        let manifest = self.listing().manifest.clone().unwrap_or_default();
        let own = manifest.server.as_ref().map(|server| server.name.as_str());
        let own = own.filter(|name| !name.is_empty());
        address::name_from(own.unwrap_or(self.connection.name()))
    }

    pub(crate) fn is_settled(&self) -> bool {
        *self.is_settled.borrow()
    }

    /// Whether it has listed its tools, and neither a listing nor its session has failed since.
    pub(crate) fn is_up(&self) -> bool {
        let has_failed = self.listing().error.is_some() || self.connection.state() == State::Failed;
        self.is_settled() && !has_failed
    }

    pub(crate) fn settled(&self) -> impl Future<Output = ()> + use<> {
        let mut is_settled = self.is_settled.subscribe();
        async move { _ = is_settled.wait_for(|&is_settled| is_settled).await }
    }

    /// Ends when this is dropped.
    pub(crate) fn dropped(&self) -> impl Future<Output = ()> + use<> {
        let mut is_settled = self.is_settled.subscribe();
        async move { _ = is_settled.wait_for(|_| false).await }
    }

    pub(super) async fn refresh(&self) -> Result<(), Error> {
        self.record(describe(self.connection.clone()).await)
    }

    /// To miss none, call this before the first listing.
    pub(super) fn changes(&self) -> stream::BoxStream<'static, ()> {
        let connection = &self.connection;
        let changes = stream::select(connection.tool_changes(), connection.prompt_changes());
        changes.ready_chunks(2).map(drop).boxed()
    }

    /// Lists the tools and prompts again after each change, for as long as the server is mounted.
    pub(super) fn follow(self: &Arc<Self>, changes: stream::BoxStream<'static, ()>) {
        let list = Followed {
            name: "tools",
            ask: describe,
            record: Self::record,
        };
        let follower = list.follow(self, self.connection.clone(), changes, self.is_settled());
        _ = self.follower.set(follower);
    }

    fn record(&self, outcome: Result<(Manifest, Value), Error>) -> Result<(), Error> {
        let old = self.listing();
        let new = match outcome {
            Ok((manifest, capabilities)) => self.listing_of(manifest, capabilities),
            Err(error) => Lists {
                error: Some(error),
                ..Lists::clone(&old)
            },
        };
        // Gateways that mount each other would pass a needless announcement round for ever.
        let [old_tools, new_tools] = [&*old, &new].map(|it| it.tools.iter().map(Tool::as_json));
        let have_tools_changed = !old_tools.eq(new_tools);
        let has_changed = (&old.manifest, &old.capabilities, old.era)
            != (&new.manifest, &new.capabilities, new.era);
        let error = new.error.clone();
        *lock(&self.listing) = Arc::new(new);
        if have_tools_changed {
            self.note_change(Change::Tools);
        } else if has_changed {
            self.note_change(Change::Other);
        }
        self.is_settled.send_replace(true);
        error.map_or(Ok(()), Err)
    }

    fn note_change(&self, change: Change) {
        if let Some(on_change) = self.on_change.get() {
            on_change(change);
        }
    }

    fn listing_of(&self, manifest: Manifest, capabilities: Value) -> Lists {
        let tools = manifest.tools().iter();
        let (admitted, skipped): (Vec<_>, Vec<_>) = tools.partition(|it| self.options.admits(it));
        Lists {
            tools: Vec::from_iter(admitted.into_iter().map(|tool| self.remote_tool(tool))),
            skipped: Vec::from_iter(skipped.into_iter().map(|tool| tool.name().to_owned())),
            manifest: Some(Arc::new(manifest)),
            capabilities,
            era: self.connection.era(),
            error: None,
        }
    }

    fn remote_tool(&self, definition: &mcp_bindgen::Tool) -> Tool {
        let (sender, listed) = (self.sender.clone(), Arc::new(definition.clone()));
        let handler = move |arguments, context: Context| {
            let call = sender.connection(&context).call(listed.name(), arguments);
            let call = context.pass_to(call.hints(&listed));
            sender.send(call, None, None).boxed()
        };
        let mut tool = Tool::from_parts(definition.clone(), Arc::new(handler));
        if !self.options.prefix.is_empty() {
            tool = tool.renamed(&format!("{}{}", self.options.prefix, definition.name()));
        }
        tool.category.clone_from(&self.options.category);
        tool.counts = Arc::clone(&self.counts);
        tool
    }

    /// Lists the tools and prompts again, and waits this long for them.
    pub(crate) async fn list_again(&self, wait: Duration) {
        if let Some(follower) = self.follower.get() {
            follower.refresh(wait).await;
        }
    }

    pub(crate) fn note_call(&self) {
        self.was_called.store(true, Ordering::Relaxed);
    }

    /// A call may turn tools on, and a server that announces no changes does not say so.
    pub(crate) async fn refresh_tools(&self, wait: Duration) {
        if !self.announces("tools") && self.was_called.swap(false, Ordering::Relaxed) {
            self.list_again(wait).await;
        }
    }

    fn announces(&self, list: &str) -> bool {
        self.listing().capabilities[list]["listChanged"] == true
    }

    /// Its resources as last listed. The first use starts to follow them.
    pub(crate) fn resources(self: &Arc<Self>) -> Option<Arc<Resources>> {
        self.resource_follower();
        self.resources.borrow().clone()
    }

    fn resource_follower(self: &Arc<Self>) -> &Follower {
        self.resource_follower.get_or_init(|| {
            let list = Followed {
                name: "resources",
                ask: list_resources,
                record: Self::record_resources,
            };
            let changes = self.connection.resource_changes();
            list.follow(self, self.connection.clone(), changes, false)
        })
    }

    /// Waits this long for the resources to be listed: anew, if the server announces no changes.
    pub(crate) async fn refresh_resources(self: &Arc<Self>, wait: Duration) {
        if self.resources().is_none() || !self.announces("resources") {
            self.resource_follower().refresh(wait).await;
        }
    }

    /// Ends after the first attempt to list the resources.
    pub(crate) async fn resources_settled(self: &Arc<Self>) {
        self.resources();
        _ = self.resources.subscribe().wait_for(Option::is_some).await;
    }

    fn record_resources(&self, outcome: Result<Resources, Error>) -> Result<(), Error> {
        let old = self.resources.borrow().clone();
        let (new, outcome) = match outcome {
            Ok(new) => (Arc::new(new), Ok(())),
            Err(error) => (old.clone().unwrap_or_default(), Err(error)),
        };
        let has_changed = old.as_ref() != Some(&new);
        // Views are marked as outdated before anyone who waits for the list is woken.
        self.resources.send_modify(|resources| {
            *resources = Some(new);
            if has_changed {
                self.note_change(Change::Other);
            }
        });
        outcome
    }
}

async fn describe(connection: Connection) -> Result<(Manifest, Value), Error> {
    let manifest = connection.manifest().await?;
    Ok((manifest, connection.capabilities().await?))
}

async fn list_resources(connection: Connection) -> Result<Resources, Error> {
    // A server may have only one of the two lists.
    fn or_empty<T>(outcome: Result<Vec<T>, Error>) -> Result<Vec<T>, Error> {
        match outcome {
            Err(error) if error.code() == Some(code::METHOD_NOT_FOUND) => Ok(Vec::new()),
            outcome => outcome,
        }
    }

    Ok(Resources {
        listed: or_empty(connection.resources().await)?,
        templates: or_empty(connection.resource_templates().await)?,
    })
}

/// One spelling for a URL's case, default port, fragment and final slash.
fn comparable(url: String) -> String {
    let Ok(mut parsed) = url::Url::parse(&url) else {
        return url;
    };
    let path = parsed.path().trim_end_matches('/').to_owned();
    parsed.set_path(&path);
    parsed.set_fragment(None);
    parsed.into()
}
