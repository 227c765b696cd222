use std::env;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use mcp_bindgen_bridge::{Gateway, Management, Registry};
use tracing_subscriber::filter::LevelFilter;

use super::RegistryFlag;
use super::upstreams::Upstreams;
use crate::Options;
use crate::command::{Context, Status};
use crate::error::{Error, Result};
use crate::terminal::{Terminal, count};

/// Not a flag, because any user of the machine can read a command line.
const TOKEN_VARIABLE: &str = "MCP_BINDGEN_GATEWAY_TOKEN";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Start only these servers
    #[arg(value_name = "SERVER")]
    servers: Vec<String>,
    /// The name that clients see [default: mcp-bindgen-gateway]
    #[arg(long)]
    name: Option<String>,
    /// The version that clients see
    #[arg(
        long,
        id = "gateway_version",
        value_name = "VERSION",
        alias = "server-version"
    )]
    version: Option<String>,
    /// Advice to clients on using the tools
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    /// Write this for each dot in a tool's name, such as __
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    separator: Option<String>,
    /// List only search_tools, describe_tool and call_tool
    #[arg(long)]
    compact: bool,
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
    http: Option<SocketAddr>,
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

pub(super) async fn run(args: Args, context: &Context) -> Result<Status> {
    let terminal = context.options.terminal;
    _ = tracing_subscriber::fmt()
        .with_max_level(LevelFilter::WARN)
        .with_target(false)
        .with_writer(io::stderr)
        .try_init();
    let shutdown =
        termination().map_err(|error| Error::new(format!("cannot watch for signals: {error}")))?;

    let mut upstreams = Upstreams::find(context, &args.servers, args.management.manage)?;
    upstreams.categorise(&args.category)?;
    let registry = Registry::new();
    let mut gateway = args.gateway(&registry, &context.options)?;
    if upstreams.are_served_by_a_parent() {
        terminal.warn(
            "this gateway was started by itself, as one of its own servers, so it serves nothing",
        );
        Gateway::new(registry).serve_stdio(shutdown).await?;
        return Ok(Status::Fine);
    }
    if args.id.is_none() && !args.management.manage {
        gateway = gateway.id(upstreams.fingerprint(&args.name));
    }

    let served = async {
        // The socket comes first, so that no server is started for a gateway that cannot run.
        let listener = match args.http {
            Some(address) => Some(gateway.clone().bind(address).await.map_err(with_remedy)?),
            None => None,
        };
        upstreams.mount_in(&registry)?;
        tokio::spawn(report_start(registry.clone(), terminal));
        if let Some(listener) = listener {
            terminal.status("Listening", format!("at {}", listener.url()));
            listener.serve(shutdown).await;
        } else {
            terminal.status("Serving", "over stdio");
            gateway.serve_stdio(shutdown).await?;
        }
        Ok(Status::Fine)
    };
    let status = served.await;
    for group in registry.describe("").iter().flat_map(|root| root.groups()) {
        registry.remove(group.address());
    }
    // A call that outlasted the drain would hold this up; its child ends with the process.
    _ = tokio::time::timeout(Duration::from_secs(10), mcp_bindgen::shutdown()).await;
    status
}

impl Args {
    fn gateway(&self, registry: &Registry, options: &Options) -> Result<Gateway> {
        let token =
            env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().trim().to_owned());
        let mut gateway = Gateway::new(registry.clone())
            .compact(self.compact)
            .require_intent(self.require_intent);
        gateway = self.name.iter().fold(gateway, Gateway::name);
        gateway = self.version.iter().fold(gateway, Gateway::version);
        gateway = self.id.iter().fold(gateway, Gateway::id);
        gateway = self
            .instructions
            .iter()
            .fold(gateway, Gateway::instructions);
        gateway = self.separator.iter().fold(gateway, Gateway::separator);
        gateway = self
            .start_wait
            .into_iter()
            .fold(gateway, Gateway::start_wait);
        gateway = self
            .drain_timeout
            .into_iter()
            .fold(gateway, Gateway::drain_timeout);
        gateway = self
            .max_body_bytes
            .into_iter()
            .fold(gateway, Gateway::max_body_bytes);
        gateway = self
            .expose
            .iter()
            .map(|pattern| pattern.trim())
            .fold(gateway, Gateway::expose);
        gateway = self
            .expose_category
            .iter()
            .map(|category| category.trim())
            .fold(gateway, Gateway::expose_category);
        gateway = self
            .hide
            .iter()
            .map(|pattern| pattern.trim())
            .fold(gateway, Gateway::hide);
        gateway = self.deny_prefix.iter().fold(gateway, Gateway::deny_prefix);
        gateway = self.max_depth.into_iter().fold(gateway, Gateway::max_depth);
        gateway = self.allow_host.iter().fold(gateway, Gateway::allow_host);
        gateway = self
            .allow_origin
            .iter()
            .fold(gateway, Gateway::allow_origin);
        gateway = token.into_iter().fold(gateway, Gateway::token);
        Ok(self
            .management
            .management(options)?
            .into_iter()
            .fold(gateway, Gateway::manage))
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

fn with_remedy(error: mcp_bindgen::Error) -> Error {
    if error.message().contains(" token") {
        return Error::new(format!("{error}; set {TOKEN_VARIABLE}"));
    }
    error.into()
}

/// Servers that fail are reported by the log.
async fn report_start(registry: Registry, terminal: Terminal) {
    registry.settled().await;
    let root = registry.describe("");
    for group in root
        .iter()
        .flat_map(|root| root.groups())
        .filter(|group| group.error().is_none())
    {
        terminal.status(
            "Mounted",
            format!(
                "{} ({})",
                group.address(),
                count(group.tools().len(), "tool")
            ),
        );
    }
}

/// Ends at SIGTERM or Ctrl-C. The handlers are in place once this returns.
fn termination() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        )
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (
        tokio::signal::windows::ctrl_c()?,
        tokio::signal::windows::ctrl_close()?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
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
