use std::collections::HashMap;
use std::sync::OnceLock;

use mcp_bindgen::Error;
use tokio::sync::OnceCell;

use crate::search::{Index, Indexer};
use crate::{Hit, Tool};

/// The tools of one moment, to look up and to search.
pub(crate) struct Catalog {
    tools: Vec<Tool>,
    indexer: Indexer,
    index: OnceCell<Index>,
    by_fingerprint: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Catalog {
    /// Of two tools with one address, the first is kept.
    pub(crate) fn new(mut tools: Vec<Tool>, indexer: Indexer) -> Self {
        tools.sort_unstable_by(|a, b| a.address().cmp(b.address()));
        tools.dedup_by(|a, b| a.address() == b.address());
        Self {
            tools,
            indexer,
            index: OnceCell::new(),
            by_fingerprint: OnceLock::new(),
        }
    }

    pub(crate) fn tools(&self) -> &[Tool] {
        &self.tools
    }

    pub(crate) fn tool(&self, address: &str) -> Option<&Tool> {
        let index = self
            .tools
            .binary_search_by(|tool| tool.address().cmp(address));
        self.tools.get(index.ok()?)
    }

    pub(super) fn with_fingerprint(&self, fingerprint: &str) -> Vec<&Tool> {
        let all = self.by_fingerprint.get_or_init(|| {
            let mut all = HashMap::<_, Vec<_>>::new();
            for (index, tool) in self.tools.iter().enumerate() {
                all.entry(tool.fingerprint()).or_default().push(index);
            }
            all
        });
        let indices = all.get(fingerprint).into_iter().flatten();
        indices.map(|&index| &self.tools[index]).collect()
    }

    pub(crate) async fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        let index = self
            .index
            .get_or_try_init(|| (self.indexer)(self.tools.clone()))
            .await?;
        Hit::best(&self.tools, index(query.to_owned()).await?, limit)
    }
}
