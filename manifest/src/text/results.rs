//! The keys `results` and `fails` of a server.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::entry::Entry;
use super::fails::Fails;
use super::reading::Reading;

/// How a server's texts are read, and which of them are failures.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Results {
    /// The key `fails`: the patterns of the tools that have none of their own.
    pub fails: Option<Fails>,
    /// The key `results`, by the tool's name.
    pub tools: BTreeMap<String, Entry>,
}

impl Results {
    /// An object with the keys `fails` and `results`, where they are set.
    pub fn to_json(&self) -> Value {
        let fails = self.fails.iter().map(|it| ("fails".into(), it.to_json()));
        let mut server = Map::from_iter(fails);
        if !self.tools.is_empty() {
            let tools = self.tools.iter().map(|(tool, it)| (tool, it.to_json()));
            server.insert("results".into(), tools.collect());
        }
        server.into()
    }

    /// Whether neither key is set.
    pub fn is_empty(&self) -> bool {
        self.fails.is_none() && self.tools.is_empty()
    }

    /// The patterns for a tool's failures: its own, or else the server's.
    pub fn fails(&self, tool: &str) -> Option<&Fails> {
        let own = self.tools.get(tool).and_then(Entry::fails);
        own.or(self.fails.as_ref()).filter(|it| !it.is_empty())
    }

    /// How a tool's text is read.
    pub fn reading(&self, tool: &str) -> Option<&Reading> {
        self.tools.get(tool)?.reading()
    }
}
