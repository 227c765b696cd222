//! Finding tools by what someone wants to do.

#[cfg(feature = "embeddings")]
mod embeddings;
mod full_text;
mod query;
mod words;

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use mcp_bindgen::Error;

#[cfg(feature = "embeddings")]
pub use embeddings::{Embeddings, EmbeddingsIndex};
pub use full_text::{FullText, FullTextIndex};

use crate::{Tool, misconfigured};

/// A way to rank tools for a query, such as by words or by embeddings.
pub trait Ranker: Send + Sync + 'static {
    /// What is worked out once for a set of tools.
    type Index: Send + Sync + 'static;

    /// Prepares to rank `tools`. This runs on the first search after they have changed.
    fn index(&self, tools: &[Tool]) -> impl Future<Output = Result<Self::Index, Error>> + Send;

    /// Gives each indexed tool a score, in their order. Only those above zero are found.
    fn score(
        &self,
        index: &Self::Index,
        query: &str,
    ) -> impl Future<Output = Result<Vec<f32>, Error>> + Send;
}

/// A [`Ranker`] with its types erased.
pub(crate) type Indexer =
    Arc<dyn Fn(Vec<Tool>) -> BoxFuture<'static, Result<Index, Error>> + Send + Sync>;

/// Scores a query.
pub(crate) type Index =
    Box<dyn Fn(String) -> BoxFuture<'static, Result<Vec<f32>, Error>> + Send + Sync>;

pub(crate) fn indexer(ranker: impl Ranker) -> Indexer {
    let ranker = Arc::new(ranker);
    Arc::new(move |tools| {
        let ranker = Arc::clone(&ranker);
        let indexing = async move {
            let index = Arc::new(ranker.index(&tools).await?);
            let score: Index = Box::new(move |query| {
                let (ranker, index) = (Arc::clone(&ranker), Arc::clone(&index));
                async move { ranker.score(&index, &query).await }.boxed()
            });
            Ok(score)
        };
        indexing.boxed()
    })
}

/// A tool that a search found.
#[derive(Debug, Clone)]
pub struct Hit {
    tool: Tool,
    score: f32,
}

impl Hit {
    pub(crate) fn best(tools: &[Tool], scores: Vec<f32>, limit: usize) -> Result<Vec<Self>, Error> {
        if scores.len() != tools.len() {
            return Err(misconfigured(format!(
                "the ranker gave {} scores for {} tools",
                scores.len(),
                tools.len()
            )));
        }
        let mut found: Vec<_> = scores
            .into_iter()
            .enumerate()
            .filter(|&(_, score)| score > 0.0)
            .collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.truncate(limit);
        Ok(found
            .into_iter()
            .map(|(index, score)| Self {
                tool: tools[index].clone(),
                score,
            })
            .collect())
    }

    /// The tool.
    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    /// How well it fits. Scores compare only within one search.
    pub fn score(&self) -> f32 {
        self.score
    }
}
