//! The options in force: checked, with their files read. A reload replaces them as a whole.

use std::sync::Arc;

use http::uri::Authority;
use mcp_bindgen::Error;
use url::{Origin, Url};

use super::audit::Recorder;
use super::audit_file;
use super::caller::Caller;
use super::rules::Rules;
use crate::gateway::client::{self, Client};
use crate::gateway::options::Options;
use crate::runtime::lock;
use crate::{Tool, address, misconfigured};

pub(crate) struct Settings {
    pub(crate) options: Arc<Options>,
    /// Whoever has the gateway's own token, or needs none, and then each listed client.
    pub(crate) callers: Vec<Arc<Caller>>,
    pub(crate) hosts: Vec<Authority>,
    pub(crate) origins: Vec<Origin>,
    /// Kept out of the registry, which another gateway may serve with no token.
    pub(crate) management: Arc<[Tool]>,
}

impl Settings {
    /// Puts `options` in force, or else changes nothing. A caller of the `old` settings whose name
    /// and token are unchanged keeps its sessions.
    pub(crate) fn new(
        options: Options,
        old: Option<&Self>,
        recorder: &Recorder,
    ) -> Result<Self, Error> {
        check(&options)?;
        let hosts = Result::from_iter(options.hosts.iter().map(|it| address::host(it)))?;
        let origins = Result::from_iter(options.origins.iter().map(|it| origin(it)))?;
        let audit_file = options
            .audit_file
            .as_deref()
            .map(audit_file::open)
            .transpose()?;
        let management = match (old, &options.management) {
            (Some(old), _) => Arc::clone(&old.management),
            (None, Some(start)) => start(options.registry.clone())?.into(),
            (None, None) => Arc::default(),
        };
        lock(&recorder.file).replace(audit_file);

        let options = Arc::new(options);
        let mut known = old.map_or(Vec::new(), |old| old.callers.clone());
        let caller = |client: Option<&Client>| {
            let name = client.map(|it| it.name.as_str());
            let token = client.map(|it| &*it.token).or(options.token.as_deref());
            let rules = Arc::new(Rules::new(&options, &management, client));
            let Some(index) = known.iter().position(|it| it.is(name, token, &rules)) else {
                return Arc::new(Caller::new(name, token, rules));
            };
            known[index].set_rules(&rules);
            known.swap_remove(index)
        };
        let clients = [None].into_iter().chain(options.clients().iter().map(Some));
        let callers = clients.map(caller).collect();
        known.iter().for_each(|removed| removed.revoke());
        Ok(Self {
            options,
            callers,
            hosts,
            origins,
            management,
        })
    }

    pub(crate) fn operator(&self) -> &Arc<Caller> {
        &self.callers[0]
    }
}

fn check(options: &Options) -> Result<(), Error> {
    let separator = options.naming.separator();
    let is_allowed =
        |c: char| address::is_name_char(c) || (!options.naming.is_portable && "./:".contains(c));
    let fault = if separator.is_empty() || !separator.chars().all(is_allowed) {
        &format!("{separator:?} cannot be the separator; try `__` or `-`")
    } else if !options.is_http && options.clients.is_some() {
        "clients are told apart only over HTTP, since stdio has one"
    } else if !options.is_http {
        return Ok(());
    } else if options.management.is_some() && !options.requires_token() {
        "the management tools need a token over HTTP, even on loopback"
    } else if options.idle_timeout.is_zero() {
        "the idle timeout must be more than zero"
    } else {
        return client::check(options.clients(), options.token.as_deref());
    };
    Err(misconfigured(fault))
}

fn origin(text: &str) -> Result<Origin, Error> {
    let origin = Url::parse(text).ok().map(|url| url.origin());
    origin.filter(Origin::is_tuple).ok_or_else(|| {
        misconfigured(format!(
            "{text:?} is not an origin, such as https://app.example.com"
        ))
    })
}
