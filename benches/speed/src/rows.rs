//! What is measured, and what each figure must reach.

use crate::Result;
use crate::servers::Wire::{self, Events, InProcess, Json, Nagle, Stdio};

pub(crate) struct Row {
    pub(crate) name: &'static str,
    pub(crate) wire: Wire,
    pub(crate) load: Load,
    pub(crate) figure: Figure,
    /// How many times better than the tuned rmcp the typed client must be.
    pub(crate) target: Option<f64>,
}

#[derive(Clone, Copy)]
pub(crate) enum Load {
    /// Callers that each repeat a small call, which takes the server this long.
    Small { callers: i64, millis: i64 },
    /// One call with a result of this size.
    Large { bytes: i64 },
}

/// The figure that a row is judged by.
#[derive(Clone, Copy)]
pub(crate) enum Figure {
    CallsPerSecond,
    ClientCpu,
    PeakMemory,
}

const fn rate(
    name: &'static str,
    wire: Wire,
    callers: i64,
    millis: i64,
    target: Option<f64>,
) -> Row {
    let (load, figure) = (Load::Small { callers, millis }, Figure::CallsPerSecond);
    Row {
        name,
        wire,
        load,
        figure,
        target,
    }
}

const fn large(name: &'static str, wire: Wire, megabytes: i64, figure: Figure, target: f64) -> Row {
    let (bytes, target) = (megabytes * 1_000_000, Some(target));
    let load = Load::Large { bytes };
    Row {
        name,
        wire,
        load,
        figure,
        target,
    }
}

pub(crate) const ROWS: &[Row] = &[
    rate("stdio-one", Stdio, 1, 0, Some(1.7)),
    rate("stdio-64", Stdio, 64, 0, Some(4.0)),
    rate("json-one", Json, 1, 0, Some(1.8)),
    rate("json-64", Json, 64, 0, Some(1.8)),
    rate("json-slow", Json, 64, 100, None),
    rate("sse-one", Events, 1, 0, Some(1.8)),
    rate("sse-64", Events, 64, 0, Some(1.8)),
    rate("sse-stall", Nagle, 1, 0, None),
    rate("inproc-one", InProcess, 1, 0, None),
    rate("inproc-64", InProcess, 64, 0, None),
    large("stdio-1mb", Stdio, 1, Figure::ClientCpu, 4.0),
    large("json-1mb", Json, 1, Figure::ClientCpu, 4.0),
    large("sse-1mb", Events, 1, Figure::ClientCpu, 4.0),
    large("stdio-10mb", Stdio, 10, Figure::PeakMemory, 3.0),
    large("json-10mb", Json, 10, Figure::PeakMemory, 3.0),
    large("sse-10mb", Events, 10, Figure::PeakMemory, 3.0),
];

pub(crate) fn named(name: &str) -> Result<&'static Row> {
    let row = ROWS.iter().find(|row| row.name == name);
    row.ok_or_else(|| unknown(name))
}

pub(crate) fn unknown(name: &str) -> Box<dyn std::error::Error + Send + Sync> {
    let names: Vec<_> = ROWS.iter().map(|row| row.name).collect();
    format!("there is no row {name}; the rows are {}", names.join(", ")).into()
}
