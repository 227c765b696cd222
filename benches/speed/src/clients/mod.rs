//! The three clients. Each ends with the result in Rust structs.

mod floor;
mod sdk;
mod typed;

use serde::{Deserialize, Serialize};

use crate::Result;

pub(crate) use floor::Floor;
pub(crate) use sdk::Sdk;
pub(crate) use typed::Typed;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Kind {
    /// Written by hand for the success path, with no protocol beyond the request's id
    Floor,
    /// rmcp, set up for speed
    Rmcp,
    /// Generated bindings with their defaults
    Typed,
}

pub(crate) trait Client: Clone + Send + 'static {
    /// Makes the call, and gives the number in its result, or how many rows there are.
    fn run(&self, work: Work) -> impl Future<Output = Result<i64>> + Send;
}

/// A tool, which serialises as its arguments.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub(crate) enum Work {
    Add { a: i64, b: i64 },
    SlowAdd { a: i64, b: i64, millis: i64 },
    Rows { bytes: i64 },
    Pid {},
}

impl Work {
    pub(crate) fn add(a: i64, b: i64, millis: i64) -> Self {
        match millis {
            0 => Self::Add { a, b },
            _ => Self::SlowAdd { a, b, millis },
        }
    }

    fn tool(self) -> &'static str {
        match self {
            Self::Add { .. } => "add",
            Self::SlowAdd { .. } => "slow_add",
            Self::Rows { .. } => "rows",
            Self::Pid {} => "pid",
        }
    }
}

/// Any tool's result, for the clients that have no generated types.
#[derive(Deserialize)]
pub(crate) struct Output {
    sum: Option<i64>,
    pid: Option<i64>,
    #[serde(default)]
    rows: Vec<Row>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "decoding the fields is the work that is measured")]
struct Row {
    id: i64,
    name: String,
    email: String,
    score: f64,
    active: bool,
}

impl Output {
    fn number(self) -> i64 {
        self.sum.or(self.pid).unwrap_or(self.rows.len() as i64)
    }
}

/// A client that reuses its connections.
#[expect(deprecated, reason = "ring is what the runtime builds with")]
fn reqwest_builder() -> reqwest::ClientBuilder {
    // In a build of the whole workspace reqwest may have TLS, and then wants a provider.
    _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy()
}
