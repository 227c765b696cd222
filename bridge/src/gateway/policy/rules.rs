//! What one caller may see, by the gateway's options and the caller's own limits.

use std::sync::Arc;

use mcp_bindgen_manifest::Patterns;

use crate::gateway::client::Client;
use crate::gateway::options::Options;
use crate::gateway::route::loops;
use crate::{Tool, address, manage};

pub(crate) struct Rules {
    pub(crate) options: Arc<Options>,
    exposed: Patterns,
    hidden: Patterns,
    client_servers: Option<Patterns>,
    client_tools: Option<Patterns>,
    pub(crate) is_read_only: bool,
    /// Empty for a client unless a pattern of its own names them.
    management: Arc<[Tool]>,
}

impl Rules {
    pub(crate) fn new(
        options: &Arc<Options>,
        management: &Arc<[Tool]>,
        client: Option<&Client>,
    ) -> Self {
        let names_management = |pattern: &String| pattern.split('.').next() == Some(manage::GROUP);
        let may_manage = client.is_none_or(|it| it.patterns().any(names_management));
        Self {
            options: Arc::clone(options),
            exposed: compile(&options.exposed),
            hidden: compile(&options.hidden),
            client_servers: client.and_then(|it| it.servers.as_deref()).map(compile),
            client_tools: client.and_then(|it| it.tools.as_deref()).map(compile),
            is_read_only: options.is_read_only || client.is_some_and(|it| it.is_read_only),
            management: match may_manage {
                true => Arc::clone(management),
                false => Arc::default(),
            },
        }
    }

    pub(crate) fn admits_tool(&self, tool: &Tool) -> bool {
        self.admits(tool.address(), tool.category()) && self.admits_definition(tool)
    }

    /// These need no exposing.
    pub(crate) fn management_tools(&self) -> impl Iterator<Item = &Tool> {
        (self.management.iter())
            .filter(|it| self.allows(it.address()) && self.admits_definition(it))
    }

    /// Whether the server is admitted as a whole, by its name or by a pattern such as `name.*`.
    pub(crate) fn admits_server(&self, address: &str, category: Option<&str>) -> bool {
        self.admits(&format!("{address}."), category)
    }

    pub(crate) fn hides_server(&self, address: &str) -> bool {
        matches(&self.options, &self.hidden, &format!("{address}."), false)
    }

    /// False if a client's `servers` leave it out, whatever it names its tools.
    pub(crate) fn may_reach(&self, server: &str) -> bool {
        let servers = self.client_servers.as_ref();
        servers.is_none_or(|it| it.matches_any(&address::with_groups(server)))
    }

    /// Whether the tool or prompt at an address is exposed, not hidden, and allowed to the client.
    pub(crate) fn admits(&self, address: &str, category: Option<&str>) -> bool {
        let categories = &self.options.categories;
        let is_exposed = (self.exposed.is_empty() && categories.is_empty())
            || matches(&self.options, &self.exposed, address, false)
            || categories.iter().any(|it| category == Some(it));
        is_exposed && self.allows(address)
    }

    fn allows(&self, address: &str) -> bool {
        let groups = || address::with_groups(address.rsplit_once('.').map_or("", |it| it.0));
        let (options, servers, tools) = (&self.options, &self.client_servers, &self.client_tools);
        !matches(options, &self.hidden, address, false)
            && loops::denied_prefix(options, &options.naming.plain(address)).is_none()
            && servers.as_ref().is_none_or(|it| it.matches_any(&groups()))
            // With no list of servers, `git*` must not allow another server's `git_log`.
            && tools
                .as_ref()
                .is_none_or(|it| matches(options, it, address, servers.is_some()))
    }

    fn admits_definition(&self, tool: &Tool) -> bool {
        (!self.is_read_only || tool.read_only_hint() == Some(true))
            && !loops::has_listed(&self.options, tool.as_json())
    }
}

pub(super) fn compile(texts: &[String]) -> Patterns {
    let mut patterns = Patterns::default();
    for text in texts {
        address::add_pattern(&mut patterns, text);
    }
    patterns
}

/// A pattern may name a group, an address, or the name that clients see.
pub(super) fn matches(
    options: &Options,
    patterns: &Patterns,
    address: &str,
    takes_own_name: bool,
) -> bool {
    if patterns.is_empty() {
        return false;
    }
    let (plain, listed) = (options.naming.plain(address), options.naming.name(address));
    let mut names = address::with_groups(address);
    let own_name = address
        .split_once('.')
        .filter(|_| takes_own_name)
        .map(|it| it.1);
    names.extend([&*plain, &*listed].into_iter().chain(own_name));
    patterns.matches_any(&names)
}
