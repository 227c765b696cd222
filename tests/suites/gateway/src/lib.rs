//! The corpus and its labelled queries, for the tests and the benchmarks.

use std::path::PathBuf;
use std::{env, fs};

use mcp_bindgen::Manifest;
use mcp_bindgen_bridge::{Mount, Registry};
use test_servers::{Spec, TestServer};
use wildmatch::WildMatch;

/// The queries that the ranking was tuned on.
pub const TUNING: &str = include_str!("../queries/tuning.txt");

/// The queries that were kept out of the tuning.
pub const HELD_OUT: &str = include_str!("../queries/held-out.txt");

/// Real servers' tool lists, each served on loopback under its file's name.
#[derive(Debug)]
pub struct Corpus(Vec<(String, Manifest, TestServer)>);

impl Corpus {
    /// The lists in the folder that `MCP_BINDGEN_CORPUS` names. Without it, says so.
    pub fn from_environment() -> Option<Self> {
        let Some(folder) = env::var_os("MCP_BINDGEN_CORPUS") else {
            eprintln!("skipped: MCP_BINDGEN_CORPUS is not set");
            return None;
        };
        let files = fs::read_dir(folder)
            .expect("the corpus")
            .map(|entry| entry.expect("a file").path());
        let serve = |path: PathBuf| {
            let name = path
                .file_stem()
                .expect("a name")
                .to_string_lossy()
                .into_owned();
            let manifest = Manifest::read(&path).expect("a manifest");
            (
                name,
                manifest,
                TestServer::http(Spec::new().tools_file(path)),
            )
        };
        let manifests = files.filter(|path| path.extension() == Some("json".as_ref()));
        let servers = Vec::from_iter(manifests.map(serve));
        assert!(!servers.is_empty(), "MCP_BINDGEN_CORPUS holds no manifest");
        Some(Self(servers))
    }

    /// How many tools it has.
    pub fn tools(&self) -> usize {
        self.0
            .iter()
            .map(|(_, manifest, _)| manifest.tools().len())
            .sum()
    }

    /// Mounts every list, with `suffix` after its name.
    pub async fn mount_in(&self, registry: &Registry, suffix: &str) {
        for (name, _, server) in &self.0 {
            let mount = Mount::new(mcp_bindgen::Server::http(server.url())).share_url();
            registry
                .mount(mount.name(format!("{name}{suffix}")))
                .await
                .expect("a list");
        }
    }
}

/// Each query of a file, with the patterns of its right tools.
pub fn queries(text: &str) -> Vec<(&str, Vec<WildMatch>)> {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let pairs = lines.map(|line| line.split_once(" => ").expect("a query and its labels"));
    pairs
        .map(|(query, labels)| (query, labels.split(' ').map(WildMatch::new).collect()))
        .collect()
}

/// The queries that have no right tool among the first `places`.
pub async fn misses<'a>(registry: &Registry, text: &'a str, places: usize) -> Vec<&'a str> {
    let mut missed = Vec::new();
    for (query, labels) in queries(text) {
        let hits = registry.search(query, places).await.expect("a search");
        if !hits.iter().any(|hit| {
            labels
                .iter()
                .any(|label| label.matches(hit.tool().address()))
        }) {
            missed.push(query);
        }
    }
    missed
}
