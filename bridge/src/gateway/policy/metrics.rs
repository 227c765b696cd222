//! The gateway's figures, in the text format of Prometheus.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use crate::Registry;

pub(crate) const MEDIA_TYPE: &str = "text/plain; version=0.0.4";

const BUCKET_SECONDS: [f64; 10] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0];

#[derive(Default)]
pub(crate) struct Metrics {
    pub(super) in_flight: u64,
    pub(super) audit_failures: u64,
    pub(crate) unauthorized: u64,
    /// By client, tool and outcome.
    calls: BTreeMap<String, BTreeMap<String, BTreeMap<&'static str, u64>>>,
    /// How many calls took no longer than each of [`BUCKET_SECONDS`].
    buckets: [u64; BUCKET_SECONDS.len()],
    seconds: f64,
}

impl Metrics {
    pub(super) fn count_call(
        &mut self,
        client: &str,
        tool: &str,
        outcome: &'static str,
        seconds: f64,
    ) {
        let known = self.calls.get_mut(client).and_then(|it| it.get_mut(tool));
        let outcomes = match known {
            Some(outcomes) => outcomes,
            None => self
                .calls
                .entry(client.into())
                .or_default()
                .entry(tool.into())
                .or_default(),
        };
        *outcomes.entry(outcome).or_default() += 1;
        let first = BUCKET_SECONDS.partition_point(|&bound| bound < seconds);
        self.buckets[first..].iter_mut().for_each(|it| *it += 1);
        self.seconds += seconds;
    }

    /// The totals, and if `with_names` also the series that name clients, tools and servers.
    pub(crate) fn text(&self, registry: &Registry, with_names: bool) -> String {
        let (mut totals, mut details) = (BTreeMap::<_, u64>::new(), Vec::new());
        for (client, tools) in &self.calls {
            for (tool, outcomes) in tools {
                for (outcome, count) in outcomes {
                    *totals.entry(labels(&[("outcome", outcome)])).or_default() += count;
                    let names = [("client", &**client), ("outcome", outcome), ("tool", tool)];
                    details.push((labels(&names), count));
                }
            }
        }
        let count = totals.values().sum::<u64>() as f64;
        let bucket = |bound: &str, count| (format!("_bucket{}", labels(&[("le", bound)])), count);
        let durations = (BUCKET_SECONDS.iter().zip(self.buckets))
            .map(|(bound, count)| bucket(&bound.to_string(), count as f64))
            .chain([
                bucket("+Inf", count),
                ("_sum".into(), self.seconds),
                ("_count".into(), count),
            ]);
        let servers = registry.servers();
        let states = [("up", true), ("down", false)].map(|(state, is_up)| {
            let those = servers.iter().filter(|(_, it)| it.is_up() == is_up);
            (labels(&[("state", state)]), those.count())
        });

        let mut text = Exposition::default();
        text.add("calls_total", "counter", totals);
        text.add("call_duration_seconds", "histogram", durations);
        text.add("calls_in_flight", "gauge", [("", self.in_flight)]);
        text.add("unauthorized_total", "counter", [("", self.unauthorized)]);
        text.add(
            "audit_failures_total",
            "counter",
            [("", self.audit_failures)],
        );
        text.add("servers", "gauge", states);
        if with_names {
            let each = (servers.iter())
                .map(|(name, it)| (labels(&[("server", name)]), u8::from(it.is_up())));
            text.add("tool_calls_total", "counter", details);
            text.add("server_up", "gauge", each);
        }
        text.0
    }
}

#[derive(Default)]
struct Exposition(String);

impl Exposition {
    /// Each sample is what follows the name on its line, and its value.
    fn add(
        &mut self,
        name: &str,
        kind: &str,
        samples: impl IntoIterator<Item = (impl Display, impl Display)>,
    ) {
        _ = writeln!(self.0, "# TYPE mcp_gateway_{name} {kind}");
        for (rest, value) in samples {
            _ = writeln!(self.0, "mcp_gateway_{name}{rest} {value}");
        }
    }
}

fn labels(pairs: &[(&str, &str)]) -> String {
    let pairs = pairs.iter().map(|(key, value)| {
        let value = value.replace('\\', r"\\").replace('"', "\\\"");
        format!("{key}=\"{}\"", value.replace('\n', r"\n"))
    });
    format!("{{{}}}", Vec::from_iter(pairs).join(","))
}
