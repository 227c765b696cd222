//! The servers that `serve` puts behind its gateway.

use std::collections::{BTreeMap, HashSet};
use std::env;

use mcp_bindgen::{ConfigFile, ConfiguredServer, Connection, Manifest, Server};
use mcp_bindgen_bridge::{Mount, Registry};
use mcp_bindgen_manifest::spec::ServerSpec;

use crate::error::{Error, Result};
use crate::options::Options;
use crate::output::Output;
use crate::project::{Entry, Project};

/// The fingerprints of the gateways that started this process. People list the gateway in the very
/// file that it reads, and each copy would then start another.
const PARENTS_VARIABLE: &str = "MCP_BINDGEN_GATEWAY_PARENTS";

#[derive(Default)]
pub(super) struct Upstreams(BTreeMap<String, Upstream>);

struct Upstream {
    server: Server,
    origin: Definition,
    /// Its group's, once it is mounted.
    address: Option<String>,
}

/// All that a server's mount is made from. While this stays the same, a reload leaves it running.
#[derive(Clone, Default, PartialEq)]
struct Definition {
    /// A declaration's keys.
    declared: Option<ServerSpec>,
    /// The tools that its declarations bind, unless one binds them all.
    bound: Option<Vec<String>>,
    configured: Option<ConfiguredServer>,
    /// A declaration may take these from a config file of its own.
    target: (Option<String>, Option<Vec<String>>),
    category: Option<String>,
    /// The committed manifest, if its learned types are served.
    learned: Option<Manifest>,
}

impl Upstreams {
    /// With `--config`, that file's servers. Otherwise the declared ones and the default file's.
    pub(super) fn find(
        options: &Options,
        project: Result<&Project>,
        only: &[String],
        may_be_none: bool,
    ) -> Result<Self> {
        let mut found = BTreeMap::new();
        let mut path = options.config.clone();
        if path.is_none() {
            let project = project?;
            // A declaration that cannot be read may be the one that narrows a server's tools.
            Error::if_any(project.faults.iter().cloned())?;
            path = ConfigFile::find(Some(&project.home));
            let declared = project.entries.iter().filter(|entry| entry.is_declared());
            let is_wanted = |name: &&str| only.is_empty() || only.iter().any(|only| only == name);
            for name in declared.map(Entry::name).filter(is_wanted) {
                let entries = project.named(name)?;
                let mut upstream = Upstream::new(entries[0].server(options)?);
                upstream.origin.declared = Some(entries[0].site().spec());
                upstream.origin.bound = bound_tools(&entries)?;
                // Its entry may be in a file of its own.
                let file = upstream
                    .server
                    .config_path()
                    .map(ConfigFile::read)
                    .transpose()?;
                let mut listed = file.iter().flat_map(ConfigFile::servers);
                upstream.origin.configured = listed.find(|it| it.name() == name).cloned();
                found.insert(name.to_owned(), upstream);
            }
        }
        let file = path.map(ConfigFile::read).transpose()?;
        for entry in file.iter().flat_map(ConfigFile::servers) {
            if only.is_empty() || only.iter().any(|only| only == entry.name()) {
                let new = || Upstream::new(configured_server(entry, options));
                let upstream = found.entry(entry.name().to_owned()).or_insert_with(new);
                upstream
                    .origin
                    .configured
                    .get_or_insert_with(|| entry.clone());
            }
        }
        found.retain(|_, it| {
            !only.is_empty() || it.origin.configured.iter().all(|it| it.is_enabled())
        });
        let configured = found.values().flat_map(|it| &it.origin.configured);
        Error::if_any(configured.filter_map(|entry| entry.check_limits().err().map(Error::from)))?;
        let missing = only.iter().filter(|name| !found.contains_key(*name));
        Error::if_any(missing.map(|name| unknown(name)))?;
        if found.is_empty() && !may_be_none {
            return Err(Error::new(
                "there is no server to serve; declare one, run `cargo mcp-bindgen add`, or give --config",
            ));
        }
        Ok(Self(found))
    }

    pub(super) fn categorise(&mut self, categories: &[(String, String)]) -> Result<()> {
        for (name, category) in categories {
            let upstream = self.0.get_mut(name).ok_or_else(|| unknown(name))?;
            upstream.origin.category = Some(category.clone());
        }
        Ok(())
    }

    pub(super) fn add_learned_types(&mut self, project: &Project) -> Result<()> {
        for (name, upstream) in &mut self.0 {
            let entries = project.named(name).unwrap_or_default();
            let entry = entries.iter().find(|entry| entry.manifest_path.exists());
            let manifest = entry.map(|it| it.manifest()).transpose()?;
            upstream.origin.learned = manifest.filter(|it| !it.learned.is_empty());
        }
        Ok(())
    }

    /// The committed manifests, by their server's name. A server that has none is left out.
    pub(super) fn lock(
        &mut self,
        project: &Project,
        options: &Options,
    ) -> Result<Vec<(String, Manifest)>> {
        let mut manifests = Vec::new();
        for name in Vec::from_iter(self.0.keys().cloned()) {
            let entries = project.named(&name)?;
            if let Some(entry) = entries.iter().find(|entry| entry.manifest_path.exists()) {
                manifests.push((name, entry.manifest()?));
            } else {
                let sync = entries[0].sync_command();
                options.terminal.warn(format!(
                    "{name:?} has no manifest, so --locked leaves it out; run `{sync}`"
                ));
                self.0.remove(&name);
            }
        }
        if manifests.is_empty() {
            return Err(Error::new(
                "--locked needs a manifest, and no server has one",
            ));
        }
        Ok(manifests)
    }

    /// The same for each start and each replica of one gateway, so that they list the same bytes.
    pub(super) fn fingerprint(&self, gateway: Option<&str>) -> String {
        let servers = self.0.iter().map(|(name, it)| (name, &it.origin.target));
        let text = serde_json::json!([gateway, Vec::from_iter(servers)]).to_string();
        format!(
            "{:016x}",
            siphasher::sip::SipHasher13::new().hash(text.as_bytes())
        )
    }

    pub(super) fn are_served_by_a_parent(&self) -> bool {
        let own = self.fingerprint(None);
        env::var(PARENTS_VARIABLE).is_ok_and(|parents| parents.contains(&own))
    }

    fn has(&self, name: &str, upstream: &Upstream) -> bool {
        self.0
            .get(name)
            .is_some_and(|it| it.origin == upstream.origin)
    }

    /// Fails if these could not take the place of the `running` ones.
    pub(super) async fn check_against(&self, running: &Self) -> Result<()> {
        let mut groups = HashSet::new();
        for (name, upstream) in &self.0 {
            // Only a faulty entry has no address, and using it gives the fault at once.
            if upstream.origin.target == (None, None) && !running.has(name, upstream) {
                Connection::new(upstream.server.clone()).tools().await?;
            }
            let group = Mount::new(upstream.server.clone()).default_name();
            if !groups.insert(group.clone()) {
                return Err(Error::new(format!(
                    "two servers would have the name `{group}`"
                )));
            }
        }
        Ok(())
    }

    /// Mounts these in place of the `running` ones. Calls to a server that goes are left to finish.
    pub(super) fn mount_in(&mut self, registry: &Registry, running: &Self) -> Result<()> {
        let gone = running.0.iter().filter(|(name, old)| !self.has(name, old));
        for address in gone.filter_map(|(_, old)| old.address.as_ref()) {
            registry.remove(address);
        }
        let parents = env::var(PARENTS_VARIABLE).unwrap_or_default();
        let parents = format!("{parents} {}", self.fingerprint(None));
        let mut faults = Vec::new();
        for (name, upstream) in &mut self.0 {
            let kept = running
                .0
                .get(name)
                .filter(|old| old.origin == upstream.origin);
            upstream.address = kept.and_then(|old| old.address.clone()).or_else(|| {
                let mounted = registry.mount_in_background(upstream.mount(parents.trim()));
                mounted
                    .map_err(|error| faults.push(cannot_serve(name, &error)))
                    .ok()
            });
        }
        Error::if_any(faults)
    }
}

impl Upstream {
    fn new(server: Server) -> Self {
        let origin = Definition {
            target: (server.url(), server.command_line()),
            ..Definition::default()
        };
        Self {
            server,
            origin,
            address: None,
        }
    }

    fn mount(&self, parents: &str) -> Mount {
        let Definition {
            bound,
            configured,
            target,
            category,
            learned,
            ..
        } = self.origin.clone();
        let mut server = self.server.clone();
        if let (_, Some(_)) = target {
            server = server.env(PARENTS_VARIABLE, parents);
        }
        // Two entries with one URL are the operator's own choice, such as two accounts.
        let mut mount = Mount::new(server).share_url().relay();
        mount = category.iter().fold(mount, Mount::category);
        if let Some(manifest) = &learned {
            mount = with_learned_types(mount, manifest, &self.server);
        }
        let description = configured.iter().filter_map(ConfiguredServer::description);
        description
            .fold(mount, Mount::description)
            .filter(move |tool| {
                let is_bound = |bound: &Vec<String>| bound.iter().any(|name| name == tool.name());
                bound.as_ref().is_none_or(is_bound)
                    && configured
                        .as_ref()
                        .is_none_or(|entry| entry.allows_tool(tool.name()))
            })
    }
}

/// A template comes before a learned type, as it does in generated code.
fn with_learned_types(mut mount: Mount, manifest: &Manifest, server: &Server) -> Mount {
    let results = server.text_results();
    for tool in manifest.tools() {
        let reading = results.reading(tool.name());
        let is_learned = manifest.output_schema(tool) != tool.output_schema();
        if is_learned
            && !reading.is_some_and(|it| it.has_template())
            && let Some(schema) = manifest.result_schema(tool, reading)
            && let Some(output) = Output::of(manifest, tool, &results)
        {
            let read = move |reply: &_| output.find_structured(reply);
            mount = mount.result_type(tool.name(), schema.into_owned(), read);
        }
    }
    mount
}

/// `--timeout` is for calls here, and leaves a server its usual time to start.
fn configured_server(entry: &ConfiguredServer, options: &Options) -> Server {
    let mut for_logins = options.clone();
    let timeout = for_logins.timeout.take();
    timeout
        .into_iter()
        .fold(for_logins.adjusted(entry.server()), Server::timeout)
}

/// `tools` and `read_only` hold for the gateway's clients as they do for the program.
fn bound_tools(entries: &[&Entry]) -> Result<Option<Vec<String>>> {
    let mut bound = Vec::new();
    for entry in entries {
        let declaration = entry.declaration();
        if declaration.binds_all() {
            return Ok(None);
        }
        let manifest = entry.manifest()?;
        let tools = manifest
            .tools()
            .iter()
            .filter(|tool| declaration.binds(tool));
        bound.extend(tools.map(|tool| tool.name().to_owned()));
    }
    Ok(Some(bound))
}

fn cannot_serve(name: &str, error: &mcp_bindgen::Error) -> Error {
    Error::new(format!("cannot serve {name:?}: {error}"))
}

fn unknown(name: &str) -> Error {
    Error::new(format!(
        "no server named {name:?} is declared or configured"
    ))
}
