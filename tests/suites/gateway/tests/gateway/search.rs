use gateway_tests::{Corpus, HELD_OUT, TUNING, misses, queries};
use mcp_bindgen::{Era, Error, json};
use mcp_bindgen_bridge::{FullText, Gateway, Ranker, Registry, Tool};

use crate::support::*;

fn stocked(registry: Registry) -> Registry {
    let tools = [
        ("github.create_issue", "Create a new issue in a repository"),
        ("github.list_issues", "List the issues of a repository"),
        ("files.readTextFile", "Returns contents"),
        ("time.now", "The current time"),
    ];
    for (name, description) in tools {
        registry
            .add(constant(name).with_description(description))
            .unwrap();
    }
    registry
}

async fn found(registry: &Registry, query: &str, limit: usize) -> Vec<String> {
    let hits = registry.search(query, limit).await.unwrap();
    hits.iter()
        .map(|hit| hit.tool().address().to_owned())
        .collect()
}

#[tokio::test]
async fn words_are_met_across_stems_identifiers_and_synonyms() {
    let registry = stocked(Registry::with_ranker(
        FullText::new().synonym("wall clock", "now"),
    ));
    assert_eq!(
        found(&registry, "open a bug on a repository", 2).await,
        ["github.create_issue", "github.list_issues"]
    );
    assert_eq!(
        found(&registry, "READING texts", 1).await,
        ["files.readTextFile"]
    );
    for nothing in ["", "the of", "zebra", &"x".repeat(1 << 20)] {
        assert!(found(&registry, nothing, 5).await.is_empty());
    }
    assert!(found(&registry, "issue", 0).await.is_empty());

    registry.add(constant("zoo.feed_zebra")).unwrap();
    registry.remove("github");
    assert_eq!(
        found(&registry, "zebra issue", usize::MAX).await,
        ["zoo.feed_zebra"]
    );
}

#[tokio::test]
async fn a_program_can_add_its_own_words() {
    assert!(
        found(&stocked(Registry::new()), "gremlin", 5)
            .await
            .is_empty()
    );
    let registry = stocked(Registry::with_ranker(
        FullText::new().synonym("gremlins", "issue"),
    ));
    assert_eq!(found(&registry, "gremlin", 5).await.len(), 2);
}

/// Ranks by how near a name's length is to the query's.
struct ByLength;

impl Ranker for ByLength {
    type Index = Vec<usize>;

    async fn index(&self, tools: &[Tool]) -> Result<Vec<usize>, Error> {
        Ok(tools.iter().map(|tool| tool.name().len()).collect())
    }

    async fn score(&self, lengths: &Vec<usize>, query: &str) -> Result<Vec<f32>, Error> {
        Ok(lengths
            .iter()
            .map(|length| 1.0 / (1 + length.abs_diff(query.len())) as f32)
            .collect())
    }
}

#[tokio::test]
async fn another_ranker_serves_the_registry_and_its_gateway() {
    let registry = stocked(Registry::with_ranker(ByLength));
    assert_eq!(
        found(&registry, "abc", 2).await,
        ["time.now", "github.list_issues"]
    );
    let gateway = serve(Gateway::new(registry).compact(true)).await;
    let reply = gateway
        .client(Era::Modern)
        .call("search_tools", json!({ "query": "abc" }))
        .await
        .unwrap();
    assert_eq!(reply.structured().unwrap()["tools"][0]["name"], "time.now");
}

/// Prints the figures in the manual, and fails if they fall.
#[tokio::test]
async fn the_corpus_is_found_by_intent_and_listed_compactly() {
    let Some(corpus) = Corpus::from_environment() else {
        return;
    };
    let registry = Registry::new();
    corpus.mount_in(&registry, "").await;
    let tools = addresses(&registry);
    for (name, text, least) in [("tuning", TUNING, 0.85), ("held-out", HELD_OUT, 0.7)] {
        let all = queries(text);
        for label in all.iter().flat_map(|(_, labels)| labels) {
            assert!(
                tools.iter().any(|tool| label.matches(tool)),
                "{label} is no tool"
            );
        }
        let (missed, not_first) = (
            misses(&registry, text, 5).await,
            misses(&registry, text, 1).await,
        );
        let (in_five, first) = (all.len() - missed.len(), all.len() - not_first.len());
        println!(
            "{name}: of {} queries, {in_five} have a right tool in the first five, and {first} first",
            all.len()
        );
        assert!(
            in_five as f64 >= least * all.len() as f64,
            "missed: {missed:#?}"
        );
    }

    let mut sizes = Vec::new();
    for is_compact in [false, true] {
        let gateway = serve(Gateway::new(registry.clone()).compact(is_compact)).await;
        sizes.push(
            post(&gateway.url, &[], request("tools/list", json!({})))
                .await
                .body
                .len(),
        );
    }
    println!(
        "{} tools are listed in {} bytes, and in {} in compact mode",
        tools.len(),
        sizes[0],
        sizes[1]
    );
    assert!(sizes[1] * 100 < sizes[0]);
}
