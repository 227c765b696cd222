//! The flags of `serve`, and the gateway that they and the files they name describe.

use std::env;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use mcp_bindgen_bridge::{Gateway, Management, Registry};
use tracing_subscriber::filter::Targets;

use super::clients;
use super::registry_flag::RegistryFlag;
use super::upstreams::Upstreams;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::project::Project;

/// Not a flag, because any user of the machine can read a command line.
pub(super) const TOKEN_VARIABLE: &str = "MCP_BINDGEN_GATEWAY_TOKEN";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Start only these servers
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    /// The name that clients see [default: mcp-bindgen-gateway]
    #[arg(long)]
    name: Option<String>,
    /// The version that clients see
    #[arg(long, id = "gateway_version", value_name = "VERSION")]
    version: Option<String>,
    /// Advice to clients on using the tools
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// Write this for each dot in a tool's name, such as __
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    separator: Option<String>,
    /// Give names that every model provider accepts: up to 64 letters, digits, _ and -
    #[arg(long)]
    portable_names: bool,
    /// List only four tools, which search for, describe and call the others
    #[arg(long)]
    compact: bool,
    /// Give each tool with `results` or a learned type an output schema, and structured replies
    #[arg(long)]
    typed: bool,
    /// Search by meaning too, with the sentence model in this folder (feature `embeddings`)
    #[arg(long, value_name = "FOLDER")]
    pub(super) embeddings: Option<PathBuf>,
    /// Refuse a call that has no _meta.intent
    #[arg(long)]
    require_intent: bool,
    /// Let a list wait this long after the start for slow servers [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    start_wait: Option<Duration>,
    /// Let calls finish for this long at shutdown [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    drain_timeout: Option<Duration>,
    /// Refuse a larger message [default: 4194304]
    #[arg(long, value_name = "BYTES")]
    max_body_bytes: Option<usize>,

    /// Append a line of JSON to this file for each call
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,
    /// What to log: a level, or levels by module as in RUST_LOG [default: RUST_LOG, or warn]
    #[arg(long, value_name = "FILTER")]
    pub(super) log: Option<Targets>,

    /// Offer only the tools that are marked read-only
    #[arg(long, help_heading = "Exposure")]
    read_only: bool,
    /// Offer only the tools in the committed manifests, as they are described there
    #[arg(long, conflicts_with = "manage", help_heading = "Exposure")]
    locked: bool,
    /// Expose this tool or server, and hide what is not exposed; * stands for any text
    #[arg(
        long,
        value_name = "PATTERN",
        value_delimiter = ',',
        help_heading = "Exposure"
    )]
    expose: Vec<String>,
    /// Expose this category, and hide what is not exposed
    #[arg(
        long,
        value_name = "CATEGORY",
        value_delimiter = ',',
        help_heading = "Exposure"
    )]
    expose_category: Vec<String>,
    /// Put a server's tools in a category
    #[arg(long, value_name = "SERVER=CATEGORY", value_parser = category, help_heading = "Exposure")]
    category: Vec<(String, String)>,
    /// Hide this tool or server, even if it is exposed
    #[arg(
        long,
        value_name = "PATTERN",
        value_delimiter = ',',
        help_heading = "Exposure"
    )]
    hide: Vec<String>,

    /// Refuse calls of tools whose name starts with this
    #[arg(long, value_name = "PREFIX", help_heading = "Loops")]
    deny_prefix: Vec<String>,
    /// Refuse a call that passes through more gateways [default: 8]
    #[arg(long, value_name = "N", help_heading = "Loops")]
    max_depth: Option<usize>,
    /// Recognise this gateway by this id [default: from its name and servers]
    #[arg(long, help_heading = "Loops")]
    id: Option<String>,

    /// Serve at /mcp on this address instead of over stdio; a bare port is on loopback
    #[arg(long, value_name = "ADDR", value_parser = address, help_heading = "HTTP")]
    pub(super) http: Option<SocketAddr>,
    /// Admit the clients in this file, each with its own token, tools and sessions
    #[arg(long, value_name = "FILE", requires = "http", help_heading = "HTTP")]
    clients: Option<PathBuf>,
    /// Close a socket that sends no request for this long [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, requires = "http", help_heading = "HTTP")]
    idle_timeout: Option<Duration>,
    /// Keep this many sessions, each with its own child processes [default: 256]
    #[arg(long, value_name = "N", requires = "http", help_heading = "HTTP")]
    max_sessions: Option<usize>,
    /// Accept this Host header
    #[arg(long, value_name = "HOST", requires = "http", help_heading = "HTTP")]
    allow_host: Vec<String>,
    /// Accept this Origin header
    #[arg(long, value_name = "ORIGIN", requires = "http", help_heading = "HTTP")]
    allow_origin: Vec<String>,

    #[command(flatten)]
    management: ManagementArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Management")]
struct ManagementArgs {
    /// Offer tools that search for, validate, add and remove servers
    #[arg(long)]
    manage: bool,
    /// Let them add servers at this host, or host:port
    #[arg(long, value_name = "HOST", requires = "manage")]
    manage_host: Vec<String>,
    /// Let them start exactly this command line
    #[arg(long, value_name = "LINE", requires = "manage")]
    manage_command: Vec<String>,
    /// Keep what they add in this file, and start with what it holds
    #[arg(long, value_name = "FILE", requires = "manage")]
    save_to: Option<PathBuf>,
    #[command(flatten)]
    registry: RegistryFlag,
}

impl Args {
    /// Reads every file. Nothing is started.
    pub(super) fn load(
        &self,
        registry: &Registry,
        options: &Options,
        project: Result<&Project>,
    ) -> Result<(Gateway, Upstreams)> {
        let may_be_none = self.management.manage;
        let mut upstreams = Upstreams::find(options, project.clone(), &self.servers, may_be_none)?;
        upstreams.categorise(&self.category)?;
        let mut gateway = self.gateway(registry);
        if let (true, Ok(project)) = (self.typed, &project) {
            upstreams.add_learned_types(project)?;
        }
        if self.locked {
            gateway = gateway.locked(upstreams.lock(project?, options)?);
        }
        if let Some(file) = &self.clients {
            gateway = gateway.clients(clients::read(file)?);
        }
        if let Some(management) = self.management.management(options)? {
            gateway = gateway.manage(management);
        } else if self.id.is_none() {
            gateway = gateway.id(upstreams.fingerprint(self.name.as_deref()));
        }
        Ok((gateway, upstreams))
    }

    fn gateway(&self, registry: &Registry) -> Gateway {
        fn trimmed(texts: &[String]) -> impl Iterator<Item = &str> {
            texts.iter().map(|text| text.trim())
        }

        let token = env::var_os(TOKEN_VARIABLE);
        let token = token.map(|token| token.to_string_lossy().trim().to_owned());
        let mut it = Gateway::new(registry.clone())
            .portable_names(self.portable_names)
            .compact(self.compact)
            .typed(self.typed)
            .read_only(self.read_only)
            .require_intent(self.require_intent);
        it = self.name.iter().fold(it, Gateway::name);
        it = self.version.iter().fold(it, Gateway::version);
        it = self.id.iter().fold(it, Gateway::id);
        it = self.instructions.iter().fold(it, Gateway::instructions);
        it = self.separator.iter().fold(it, Gateway::separator);
        it = self.audit.iter().fold(it, Gateway::audit);
        it = self.deny_prefix.iter().fold(it, Gateway::deny_prefix);
        it = self.allow_host.iter().fold(it, Gateway::allow_host);
        it = self.allow_origin.iter().fold(it, Gateway::allow_origin);
        it = self.start_wait.into_iter().fold(it, Gateway::start_wait);
        it = self
            .idle_timeout
            .into_iter()
            .fold(it, Gateway::idle_timeout);
        it = self
            .drain_timeout
            .into_iter()
            .fold(it, Gateway::drain_timeout);
        it = self
            .max_body_bytes
            .into_iter()
            .fold(it, Gateway::max_body_bytes);
        it = self
            .max_sessions
            .into_iter()
            .fold(it, Gateway::max_sessions);
        it = self.max_depth.into_iter().fold(it, Gateway::max_depth);
        it = trimmed(&self.expose).fold(it, Gateway::expose);
        it = trimmed(&self.expose_category).fold(it, Gateway::expose_category);
        it = trimmed(&self.hide).fold(it, Gateway::hide);
        token.into_iter().fold(it, Gateway::token)
    }
}

impl ManagementArgs {
    fn management(&self, options: &Options) -> Result<Option<Management>> {
        let mut management = Management::new().directory(self.registry.directory(options)?);
        management = self
            .manage_host
            .iter()
            .fold(management, Management::allow_host);
        management = self.save_to.iter().fold(management, Management::save_to);
        for line in &self.manage_command {
            let words = shlex::split(line).filter(|words| !words.is_empty());
            let unreadable = || {
                Error::new(format!(
                    "--manage-command {line:?} is empty, or has an unclosed quote"
                ))
            };
            management = management.allow_command(words.ok_or_else(unreadable)?);
        }
        Ok(self.manage.then_some(management))
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let port = text
        .strip_prefix("localhost:")
        .or(text.strip_prefix(':'))
        .unwrap_or(text);
    let on_loopback = port.parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or_else(|_| text.parse())
        .map_err(|_| "give a port, or an IP address and a port, such as 127.0.0.1:8080".into())
}

fn category(text: &str) -> Result<(String, String), String> {
    let (server, category) = text.split_once('=').ok_or("write it as SERVER=CATEGORY")?;
    Ok((server.to_owned(), category.to_owned()))
}
