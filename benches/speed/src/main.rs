//! Measures typed calls against a tuned rmcp and a hand-written client, on Linux.
//!
//! `cargo run --release -p speed` runs every row, and `-- soak` the soak test. The same binary is
//! also each measured client and each server, so that every figure comes from a fresh process.

mod adder;
mod baseline;
mod build_cost;
mod clients;
mod cold_build;
mod compare;
mod install;
mod measure;
mod program;
mod rows;
mod servers;
mod soak;
mod text;
mod usage;

use clap::{Parser, Subcommand};

use clients::Kind;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
#[command(about, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    role: Option<Role>,
    #[command(flatten)]
    comparison: compare::Options,
}

#[derive(Subcommand)]
enum Role {
    /// Makes many calls while the server is killed now and then, and checks for leaks
    Soak {
        /// How many, over all transports
        #[arg(long, default_value_t = 1_000_000)]
        calls: i64,
    },
    /// Times a first `cargo build` of the default and the stdio-only features, beside plain rmcp
    ColdBuild {
        /// Only these features
        #[arg(value_parser = ["stdio", "default"])]
        features: Option<String>,
        /// Also builds this commit
        #[arg(long, value_name = "COMMIT")]
        against: Option<String>,
    },
    /// Times `cargo install` of the committed command, up to its first manifest
    Install {
        /// Also installs this commit
        #[arg(long, value_name = "COMMIT")]
        against: Option<String>,
    },
    /// Times `cargo check` of a crate that declares a large server, beside typify's own output
    BuildCost(build_cost::Options),
    /// Times the reading of a long log by a template
    Text {
        /// Of about 100 bytes each
        #[arg(long, default_value_t = 100_000)]
        records: usize,
    },
    /// Runs one client on one row in this process, unpinned: the thing to profile
    Measure {
        row: String,
        client: Kind,
        /// How long to make small calls for
        #[arg(long, default_value_t = 1000)]
        millis: u64,
    },
    #[command(hide = true)]
    ServeStdio,
    #[command(hide = true)]
    ServeHttp { port: u16 },
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    // What `#[tokio::main]` builds.
    let runtime = tokio::runtime::Runtime::new;
    match cli.role {
        None => compare::run(&cli.comparison),
        Some(Role::Soak { calls }) => runtime()?.block_on(soak::run(calls)),
        Some(Role::ColdBuild { features, against }) => {
            cold_build::run(features.as_deref(), against.as_deref())
        }
        Some(Role::Install { against }) => install::run(against.as_deref()),
        Some(Role::BuildCost(options)) => build_cost::run(&options),
        Some(Role::Text { records }) => text::run(records),
        Some(Role::Measure {
            row,
            client,
            millis,
        }) => {
            let sample = runtime()?.block_on(measure::run(rows::named(&row)?, client, millis))?;
            println!("{}", serde_json::to_string(&sample)?);
            Ok(())
        }
        Some(Role::ServeStdio) => Ok(test_servers::fast::serve_stdio()?),
        Some(Role::ServeHttp { port }) => Ok(test_servers::fast::serve_http(port)?),
    }
}
