//! What the management tools do.

use std::sync::{Arc, Mutex};

use mcp_bindgen::{Era, Error, Value, json};
use tokio::sync::Semaphore;

use super::management::{GROUP, Management};
use super::request::Wanted;
use super::store;
use crate::runtime::lock;
use crate::{BoxError, Mount, Probe, Registry, address, misconfigured, outage, probe};

const MOST_SERVERS: usize = 64;
const LARGEST_ENTRY_BYTES: usize = 16 << 10;
const FOUND_SERVERS: usize = 20;

/// Each attempt may start a process.
const ATTEMPTS_AT_ONCE: usize = 4;

pub(super) struct Manager {
    rules: Management,
    registry: Registry,
    added: Mutex<Vec<Added>>,
    attempts: Semaphore,
}

#[derive(Clone)]
struct Added {
    wanted: Wanted,
    /// Why a saved server is not mounted. It stays in the file, in case it is allowed again.
    refusal: Option<String>,
}

impl Manager {
    pub(super) fn start(rules: Management, registry: Registry) -> Result<Arc<Self>, Error> {
        rules
            .hosts
            .iter()
            .try_for_each(|host| address::host(host).map(drop))?;
        if registry.describe(GROUP).is_some() {
            return Err(misconfigured(format!(
                "the management tools need the name `{GROUP}`, which is taken"
            )));
        }
        let saved = rules
            .file
            .as_deref()
            .map(store::read)
            .transpose()?
            .unwrap_or_default();
        let manager = Self {
            rules,
            registry,
            added: Mutex::default(),
            attempts: Semaphore::new(ATTEMPTS_AT_ONCE),
        };
        for wanted in saved {
            let mounted = manager
                .mount_of(&wanted)
                .and_then(|mount| Ok(manager.registry.mount_in_background(mount)?));
            let refusal = mounted.err().map(|error| error.to_string());
            if let Some(refusal) = &refusal {
                tracing::warn!(
                    "the saved server {:?} is not mounted: {refusal}",
                    wanted.name
                );
            }
            lock(&manager.added).push(Added { wanted, refusal });
        }
        Ok(Arc::new(manager))
    }

    fn mount_of(&self, wanted: &Wanted) -> Result<Mount, BoxError> {
        // With a dot, a caller could put a server inside one of the operator's groups.
        if wanted.name != address::name_from(&wanted.name) || wanted.name == GROUP {
            return Err(format!(
                "`name` must be ASCII letters, digits, `_` and `-`, and not `{GROUP}`"
            )
            .into());
        }
        let mount = Mount::new(wanted.server(&self.rules)?).name(&wanted.name);
        Ok(wanted
            .description
            .iter()
            .fold(mount.relay(), Mount::description))
    }

    pub(super) async fn search(&self, query: &str) -> Result<Value, BoxError> {
        let found = self
            .rules
            .directory
            .search(query, FOUND_SERVERS)
            .await
            .map_err(own_failure)?;
        Ok(json!({ "servers": found }))
    }

    /// Gives counts and no names, since some of the tools may be hidden.
    pub(super) async fn validate(&self, wanted: Wanted) -> Result<Value, BoxError> {
        let server = wanted.server(&self.rules)?;
        let _turn = self.attempts.acquire().await?;
        Ok(match probe(server).await {
            Probe::Server { era, manifest } => {
                let era = if era == Era::Modern {
                    "modern"
                } else {
                    "legacy"
                };
                json!({ "valid": true, "era": era, "server": manifest.server, "tools": manifest.tools().len() })
            }
            Probe::Locked { error, .. } => {
                json!({ "valid": false, "needsLogin": true, "error": cause(&wanted, &error) })
            }
            Probe::Failed(error) => json!({ "valid": false, "error": cause(&wanted, &error) }),
        })
    }

    pub(super) async fn add(&self, wanted: Wanted) -> Result<Value, BoxError> {
        let mount = self.mount_of(&wanted)?;
        if json!(wanted).to_string().len() > LARGEST_ENTRY_BYTES {
            return Err(
                format!("the arguments are over the limit of {LARGEST_ENTRY_BYTES} bytes").into(),
            );
        }
        let _turn = self.attempts.acquire().await?;
        let mounted = self.registry.mount(mount).await;
        let group = mounted.map_err(|error| cause(&wanted, &error))?;
        // Nothing is awaited from here on, so a cancellation cannot leave it mounted and unsaved.
        let recorded = self.change(|added| {
            added.retain(|old| old.wanted.name != wanted.name);
            added.push(Added {
                wanted,
                refusal: None,
            });
            if added.len() > MOST_SERVERS {
                Err(format!("at most {MOST_SERVERS} servers can be added").into())
            } else {
                Ok(())
            }
        });
        if recorded.is_err() {
            self.registry.remove(group.address());
        }
        recorded.map(|()| json!({ "name": group.name(), "version": group.version(), "tools": group.tools().len() }))
    }

    pub(super) fn remove(&self, name: &str) -> Result<Value, BoxError> {
        let removed =
            self.change(|added| {
                let index = added.iter().position(|old| old.wanted.name == name);
                Ok(added.remove(index.ok_or_else(|| {
                    format!("no server named {name:?} was added with these tools")
                })?))
            })?;
        if removed.refusal.is_none() {
            self.registry.remove(name);
        }
        Ok(json!({ "removed": name }))
    }

    pub(super) fn list(&self) -> Value {
        let describe = |Added { wanted, refusal }: Added| {
            let group = self
                .registry
                .describe(&wanted.name)
                .filter(|_| refusal.is_none());
            let error = group
                .as_ref()
                .and_then(|group| group.error().map(outage::report));
            json!({
                "name": wanted.name,
                "description": wanted.description,
                "state": group.as_ref().map(|group| group.state()),
                "tools": group.map_or(0, |group| group.tools().len()),
                "error": refusal.or(error),
            })
        };
        let added = lock(&self.added).clone();
        let servers: Vec<_> = added.into_iter().map(describe).collect();
        json!({ "servers": servers, "allowedHosts": self.rules.hosts, "allowedCommands": self.rules.commands })
    }

    /// Changes the list of added servers, only if the change could be saved.
    fn change<T>(
        &self,
        change: impl FnOnce(&mut Vec<Added>) -> Result<T, BoxError>,
    ) -> Result<T, BoxError> {
        let mut current = lock(&self.added);
        let mut changed = current.clone();
        let output = change(&mut changed)?;
        if let Some(file) = &self.rules.file {
            let [old, new] = [&*current, &changed]
                .map(|list| Vec::from_iter(list.iter().map(|added| added.wanted.clone())));
            store::update(file, &old, &new).map_err(|error| {
                format!("nothing was changed, since it cannot be saved: {error}")
            })?;
        }
        *current = changed;
        Ok(output)
    }
}

/// The caller has given a URL itself, but what a child prints may be the operator's secret.
fn cause(wanted: &Wanted, error: &Error) -> String {
    match wanted.url.is_some() || error.server().is_empty() {
        true => error.message().to_owned(),
        false => outage::report(error),
    }
}

/// As the tool's own failure, which a model gets to read, and not as one of the gateway's.
fn own_failure(error: Error) -> BoxError {
    error.to_string().into()
}
