//! Runs a gateway from its start, through reloads, to its end.

use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use futures_util::{Stream, StreamExt};
use mcp_bindgen_bridge::{Gateway, Registry, Reloader};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::flags::{Args, TOKEN_VARIABLE};
use super::signals;
use super::upstreams::Upstreams;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::project::Project;
use crate::terminal::{Terminal, count};
use crate::verb::{CommandContext, Status};

pub(super) async fn run(args: Args, context: &CommandContext) -> Result<Status> {
    let (options, terminal) = (&context.options, context.options.terminal);
    start_logging(args.log.clone());
    let no_signals = |error| Error::new(format!("cannot watch for signals: {error}"));
    let shutdown = signals::termination().map_err(no_signals)?;
    let hangups = signals::hangups().map_err(no_signals)?;

    let registry = match &args.embeddings {
        Some(folder) => super::embeddings::registry(folder, terminal)?,
        None => Registry::new(),
    };
    let (gateway, mut upstreams) = args.load(&registry, options, context.project())?;
    if upstreams.are_served_by_a_parent() {
        terminal.warn(
            "this gateway was started by itself, as one of its own servers, so it serves nothing",
        );
        Gateway::new(registry).serve_stdio(shutdown).await?;
        return Ok(Status::Fine);
    }
    let served = async {
        // The socket comes first, so that no server is started for a gateway that cannot run.
        let listener = match args.http {
            Some(address) => Some(gateway.clone().bind(address).await.map_err(with_remedy)?),
            None => None,
        };
        upstreams.mount_in(&registry, &Upstreams::default())?;
        tokio::spawn(report_start(registry.clone(), terminal));
        let running = Running {
            args: Arc::new(args),
            options: options.clone(),
            registry: registry.clone(),
            reloader: gateway.reloader(),
            upstreams,
        };
        let serving = async {
            if let Some(listener) = listener {
                terminal.status("Listening", format!("at {}", listener.url()));
                listener.serve(shutdown).await;
            } else {
                terminal.status("Serving", "over stdio");
                gateway.serve_stdio(shutdown).await?;
            }
            Ok(Status::Fine)
        };
        tokio::select! {
            biased;
            status = serving => status,
            () = running.reload_at(hangups) => Ok(Status::Fine),
        }
    };
    let status = served.await;
    for group in registry.describe("").iter().flat_map(|root| root.groups()) {
        registry.remove(group.address());
    }
    // A call that outlasted the drain would hold this up; its child ends with the process.
    _ = tokio::time::timeout(Duration::from_secs(10), mcp_bindgen::shutdown()).await;
    status
}

fn start_logging(filter: Option<Targets>) {
    let from_variable = || {
        env::var("RUST_LOG")
            .ok()
            .filter(|it| !it.is_empty())?
            .parse()
            .ok()
    };
    let mut filter: Targets = filter.or_else(from_variable).unwrap_or_default();
    if filter.default_level().is_none() {
        filter = filter.with_default(LevelFilter::WARN);
    }
    let format = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(io::stderr);
    _ = tracing_subscriber::registry()
        .with(format)
        .with(filter)
        .try_init();
}

struct Running {
    args: Arc<Args>,
    options: Options,
    registry: Registry,
    reloader: Reloader,
    upstreams: Upstreams,
}

impl Running {
    async fn reload_at(mut self, mut hangups: impl Stream<Item = ()> + Unpin) {
        // The environment cannot be changed once there are threads.
        self.options.dotenv = false;
        let terminal = self.options.terminal;
        while hangups.next().await.is_some() {
            match self.reload().await {
                Ok(()) => terminal.status("Reloaded", "the servers and settings"),
                Err(error) => terminal.error(format!(
                    "the reload failed, and the old settings stay: {error}"
                )),
            }
        }
        std::future::pending().await
    }

    async fn reload(&mut self) -> Result<()> {
        let (args, options) = (Arc::clone(&self.args), self.options.clone());
        let registry = self.registry.clone();
        let load = move || {
            let project = Project::find(&options);
            args.load(&registry, &options, project.as_ref().map_err(Clone::clone))
        };
        let (gateway, mut upstreams) = tokio::task::spawn_blocking(load)
            .await
            .map_err(Error::new)??;
        upstreams.check_against(&self.upstreams).await?;
        self.reloader.reload(gateway)?;
        // Only a name that a management tool has taken can fail now.
        if let Err(error) = upstreams.mount_in(&self.registry, &self.upstreams) {
            self.options.terminal.warn(error);
        }
        self.upstreams = upstreams;
        Ok(())
    }
}

fn with_remedy(error: mcp_bindgen::Error) -> Error {
    if error.message().contains(" a token") || error.message().starts_with("the token") {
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
