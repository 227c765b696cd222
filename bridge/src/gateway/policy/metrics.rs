//! The gateway's figures, in the text format of Prometheus.

use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramOpts, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts, TextEncoder,
};

use crate::Registry;

const BUCKET_SECONDS: [f64; 10] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0];

pub(crate) struct Metrics {
    pub(crate) in_flight: IntGauge,
    pub(crate) audit_failures: IntCounter,
    pub(crate) unauthorized: IntCounter,
    calls: IntCounterVec,
    durations: Histogram,
    tool_calls: IntCounterVec,
}

fn named(name: &str, help: &str) -> Opts {
    Opts::new(name, help).namespace("mcp_gateway")
}

fn valid<T>(metric: prometheus::Result<T>) -> T {
    metric.expect("the names and labels here are valid")
}

impl Default for Metrics {
    fn default() -> Self {
        let counter = |name, help| valid(IntCounter::with_opts(named(name, help)));
        let durations = named("call_duration_seconds", "How long tool calls took.");
        let durations = HistogramOpts::from(durations).buckets(BUCKET_SECONDS.into());
        let calls = named("calls_total", "Finished tool calls.");
        let tool_calls = named(
            "tool_calls_total",
            "Finished calls of each client and tool.",
        );
        Self {
            in_flight: valid(IntGauge::with_opts(named(
                "calls_in_flight",
                "Tool calls under way.",
            ))),
            audit_failures: counter("audit_failures_total", "Audit lines that were not written."),
            unauthorized: counter("unauthorized_total", "Requests with no valid token."),
            calls: valid(IntCounterVec::new(calls, &["outcome"])),
            durations: valid(Histogram::with_opts(durations)),
            tool_calls: valid(IntCounterVec::new(
                tool_calls,
                &["client", "tool", "outcome"],
            )),
        }
    }
}

impl Metrics {
    pub(crate) fn count_call(&self, client: &str, tool: &str, outcome: &str, seconds: f64) {
        self.calls.with_label_values(&[outcome]).inc();
        self.tool_calls
            .with_label_values(&[client, tool, outcome])
            .inc();
        self.durations.observe(seconds);
    }

    /// The totals, and if `with_names` also the series that name clients, tools and servers.
    pub(crate) fn text(&self, registry: &Registry, with_names: bool) -> String {
        let gauge = |name, help, label| valid(IntGaugeVec::new(named(name, help), &[label]));
        let servers = gauge(
            "servers",
            "Servers that are up, and that are down.",
            "state",
        );
        let server_up = gauge("server_up", "Whether a server is up.", "server");
        for (address, server) in registry.servers() {
            let is_up = server.is_up();
            servers.with_label_values(&["up"]).add(is_up.into());
            servers.with_label_values(&["down"]).add((!is_up).into());
            server_up.with_label_values(&[&address]).set(is_up.into());
        }
        let totals: [&dyn Collector; 6] = [
            &self.calls,
            &self.durations,
            &self.in_flight,
            &self.unauthorized,
            &self.audit_failures,
            &servers,
        ];
        let details: [&dyn Collector; 2] = [&self.tool_calls, &server_up];
        let collectors = totals
            .into_iter()
            .chain(details.into_iter().filter(|_| with_names));
        let mut families: Vec<_> = collectors.flat_map(Collector::collect).collect();
        families.retain(|family| !family.get_metric().is_empty());
        valid(TextEncoder.encode_to_string(&families))
    }
}
