//! How long a search takes among 10,000 tools: the corpus, mounted over and over.

use std::process::ExitCode;
use std::time::Duration;

use gateway_tests::{Corpus, HELD_OUT, TUNING, queries};
use mcp_bindgen_bridge::Registry;
use rustix::time::{ClockId, clock_gettime};

const TOOLS: usize = 10_000;
const TARGET: Duration = Duration::from_millis(5);

/// A search runs on its caller's thread, and CPU time leaves a loaded machine out of the figure.
fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime)
        .try_into()
        .expect("a time")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Some(corpus) = Corpus::from_environment() else {
        return ExitCode::FAILURE;
    };
    let registry = Registry::new();
    for copy in 0..TOOLS.div_ceil(corpus.tools()) {
        corpus.mount_in(&registry, &format!("-{copy}")).await;
    }
    let timed = async |query| {
        let start = cpu_time();
        std::hint::black_box(registry.search(query, 5).await.expect("a search"));
        cpu_time() - start
    };
    let first = timed("warm up").await;
    let mut times = Vec::new();
    for (query, _) in [queries(TUNING), queries(HELD_OUT)].concat() {
        times.push(timed(query).await);
    }
    times.sort();
    let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
    println!(
        "{} tools; the first search, which builds the index: {first:.0?}",
        registry.tools().len()
    );
    println!(
        "{} queries: median {median:.2?}, slowest {slowest:.2?} (target: under {TARGET:?})",
        times.len()
    );
    ExitCode::from(u8::from(slowest >= TARGET))
}
