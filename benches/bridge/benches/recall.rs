//! How often a right tool is among the first five, by words and by meaning.
//!
//! `MCP_BINDGEN_MODEL` names the model's folder. `MCP_BINDGEN_QUERIES` names one with a
//! `*.tools.json`, whose tools are named `server.tool`, and `*.queries.jsonl` files, whose lines have
//! a `query` and its right `tools`. With `MCP_BINDGEN_CORPUS`, the corpus is measured too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use gateway_tests::{Corpus, HELD_OUT, TUNING, queries};
use mcp_bindgen::{Manifest, Server, Value};
use mcp_bindgen_bridge::{Embeddings, Mount, Registry};
use serde::Deserialize;
use test_servers::{Spec, TestServer};
use wildmatch::WildMatch;

#[derive(Deserialize)]
struct Labelled {
    query: String,
    tools: Vec<String>,
}

/// The same tools, ranked in both ways.
struct Rankers {
    embeddings: Embeddings,
    registries: [Registry; 2],
}

impl Rankers {
    fn new(embeddings: &Embeddings) -> Self {
        Self {
            embeddings: embeddings.clone(),
            registries: [Registry::new(), Registry::with_ranker(embeddings.clone())],
        }
    }

    async fn prepare(&self) {
        let (tools, start) = (self.registries[1].tools(), Instant::now());
        self.embeddings.prepare(&tools).await;
        println!("{} tools, embedded in {:.1?}", tools.len(), start.elapsed());
    }

    async fn measure(&self, name: &str, queries: &[(&str, Vec<WildMatch>)]) {
        for (ranker, registry) in ["words", "meaning"].into_iter().zip(&self.registries) {
            let (mut in_five, mut first, start) = (0, 0, Instant::now());
            for (query, labels) in queries {
                let hits = registry.search(query, 5).await.expect("a search");
                let is_right = |address| labels.iter().any(|label| label.matches(address));
                let place = hits.iter().position(|hit| is_right(hit.tool().address()));
                in_five += usize::from(place.is_some());
                first += usize::from(place == Some(0));
            }
            let (count, each) = (queries.len(), start.elapsed() / queries.len() as u32);
            println!(
                "{name}, by {ranker}: of {count}, {in_five} in five and {first} first; {each:.1?} each"
            );
        }
    }
}

fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("a folder");
    let mut paths = Vec::from_iter(entries.map(|entry| entry.expect("a file").path()));
    paths.retain(|path| path.to_string_lossy().ends_with(ending));
    paths.sort();
    paths
}

async fn measure_folder(folder: &Path, rankers: Rankers) {
    let mut lists = BTreeMap::<String, Vec<Value>>::new();
    for path in files(folder, ".tools.json") {
        for tool in Manifest::read(&path).expect("a tool list").tools() {
            let (server, name) = tool.name().split_once('.').expect("server.tool");
            let mut json = tool.as_json().clone();
            json.insert("name".into(), name.into());
            lists.entry(server.into()).or_default().push(json.into());
        }
    }
    let mut servers = Vec::new();
    for (name, tools) in lists {
        let server = TestServer::http(Spec::new().tools(tools));
        for registry in &rankers.registries {
            let mount = Mount::new(Server::http(server.url())).name(&name);
            registry.mount(mount).await.expect("a list");
        }
        servers.push(server);
    }
    rankers.prepare().await;
    for path in files(folder, ".queries.jsonl") {
        let text = fs::read_to_string(&path).expect("queries");
        let lines = text
            .lines()
            .map(|line| serde_json::from_str(line).expect("a query"));
        let lines: Vec<Labelled> = lines.collect();
        let labels = |line: &Labelled| line.tools.iter().map(|it| WildMatch::new(it)).collect();
        let queries = Vec::from_iter(lines.iter().map(|it| (it.query.as_str(), labels(it))));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        rankers.measure(&name, &queries).await;
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let model = env::var_os("MCP_BINDGEN_MODEL").expect("MCP_BINDGEN_MODEL");
    let embeddings = Embeddings::load(model).expect("a model");
    if let Some(folder) = env::var_os("MCP_BINDGEN_QUERIES") {
        measure_folder(folder.as_ref(), Rankers::new(&embeddings)).await;
    }
    if let Some(corpus) = Corpus::from_environment() {
        let rankers = Rankers::new(&embeddings);
        for registry in &rankers.registries {
            corpus.mount_in(registry, "").await;
        }
        rankers.prepare().await;
        rankers.measure("tuning", &queries(TUNING)).await;
        rankers.measure("held out", &queries(HELD_OUT)).await;
    }
}
