//! The other ways to a tool: an alias, a fingerprint, and the program's own resolver.

use std::sync::Arc;

use futures_util::FutureExt;
use mcp_bindgen::protocol::code;
use mcp_bindgen::{Error, ErrorKind, Reply};
use serde::Serialize;

use super::Registry;
use super::tree::{Member, Resolver};
use crate::runtime::lock;
use crate::tool::FINGERPRINT_PREFIX;
use crate::{Context, Tool, address, misconfigured};

/// Aliases may lead to each other, and so in a circle.
const MAX_ALIASES_FOLLOWED: usize = 16;

impl Registry {
    /// The tool at an address, an [alias](Self::alias) or a [fingerprint](Tool::fingerprint).
    ///
    /// [`resolve`](Self::resolve) asks the resolver too, and says why there is none.
    pub fn tool(&self, address: &str) -> Option<Tool> {
        match self.look_up(address).ok()? {
            Lookup::Found(tool) => Some(tool),
            Lookup::Missing(_) => None,
        }
    }

    /// Calls the tool at an address, as [`Tool::call`] does.
    ///
    /// # Errors
    ///
    /// The call's, or that of [`resolve`](Self::resolve).
    pub async fn call(
        &self,
        address: &str,
        arguments: impl Serialize,
        context: Context,
    ) -> Result<Reply, Error> {
        self.resolve(address).await?.call(arguments, context).await
    }

    /// Makes `name` another address for `target`: an address, a fingerprint or another alias.
    ///
    /// The target is looked up at each use, so it need not exist yet. Giving the same alias again
    /// moves it, and [`remove`](Self::remove) removes it. An alias is not listed or searched.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config), if the name is not a valid one, or is that of a
    /// tool or a group.
    pub fn alias(&self, name: &str, target: &str) -> Result<(), Error> {
        let (name, target) = (
            address::checked(name)?,
            address::dotted(target).into_owned(),
        );
        self.node
            .insert(&name.clone(), Member::Alias { name, target })
    }

    /// Has [`resolve`](Self::resolve) and [`call`](Self::call) ask `resolver` about an address that
    /// names no tool. It is given the address and this registry, and replaces any earlier resolver.
    ///
    /// It may find the tool under another name, mount the server that has it, or make one. What it
    /// returns is not kept. That of a nested registry is not asked.
    pub fn resolve_with<F>(&self, resolver: impl Fn(String, Self) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<Option<Tool>, Error>> + Send + 'static,
    {
        let resolver: Resolver =
            Arc::new(move |address, node| resolver(address, Self { node }).boxed());
        let earlier = lock(&self.node.resolver).replace(resolver);
        drop(earlier);
    }

    /// The tool at an address, an alias or a fingerprint, or else the one that the resolver gives.
    ///
    /// # Errors
    ///
    /// The resolver's. [`Config`](ErrorKind::Config), if aliases lead in a circle or
    /// several tools have the fingerprint. With no such tool, the error that kept its server from
    /// listing any, or else [`Protocol`](ErrorKind::Protocol) with the code -32602.
    pub async fn resolve(&self, address: &str) -> Result<Tool, Error> {
        let address = match self.look_up(address)? {
            Lookup::Found(tool) => return Ok(tool),
            Lookup::Missing(address) => address,
        };
        let resolver = lock(&self.node.resolver).clone();
        if let Some(resolver) = resolver
            && let Some(tool) = resolver(address.clone(), Arc::clone(&self.node)).await?
        {
            return Ok(tool);
        }
        let groups = address::with_groups(&address);
        let mut servers = self.servers().into_iter();
        let server = servers.find(|(group, _)| *group != address && groups.contains(&&**group));
        let outage = server.and_then(|(_, server)| server.listing().error.clone());
        let unknown = Error::new(ErrorKind::Protocol, format!("unknown tool {address:?}"));
        let unknown = unknown.with_code(code::INVALID_PARAMS, None);
        Err(outage.unwrap_or(unknown).with_tool(&address))
    }

    fn look_up(&self, first: &str) -> Result<Lookup, Error> {
        let (catalog, mut address) = (self.catalog(), address::dotted(first));
        for _ in 0..=MAX_ALIASES_FOLLOWED {
            if let Some(tool) = catalog.tool(&address) {
                return Ok(Lookup::Found(tool.clone()));
            }
            if let Some(Member::Alias { name, target }) = self.node.member(&address)
                && let Some(group) = address.strip_suffix(&name)
            {
                address = format!("{group}{target}").into();
                continue;
            }
            let last = address.rsplit('.').next().unwrap_or_default();
            let mut tools = Vec::new();
            if last.starts_with(FINGERPRINT_PREFIX) {
                let group = &address[..address.len() - last.len()];
                tools.extend(catalog.with_fingerprint(last));
                tools.retain(|tool| tool.address().starts_with(group));
            }
            return match tools[..] {
                [] => Ok(Lookup::Missing(address.into_owned())),
                [tool] => Ok(Lookup::Found(tool.clone())),
                _ => Err(misconfigured(format!(
                    "{} have that fingerprint; put a group and a dot before it",
                    Vec::from_iter(tools.iter().map(|tool| tool.address())).join(" and ")
                ))),
            };
        }
        Err(misconfigured(format!(
            "the alias `{first}` leads in a circle, or through more than {MAX_ALIASES_FOLLOWED} aliases"
        )))
    }
}

enum Lookup {
    Found(Tool),
    /// The address to which any aliases led.
    Missing(String),
}
