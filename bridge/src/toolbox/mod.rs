//! A registry as a language model sees it.

mod call;
mod inventory;
mod offer;
mod provider;
mod response;
mod result;
mod run;
mod schema;

use std::fmt;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use mcp_bindgen::{Error, Value};

pub use provider::Provider;
pub use response::Stop;
pub use result::ToolResult;
pub use run::Run;

use crate::runtime::lock;
use crate::{Context, Registry, Tool, misconfigured};
use inventory::Inventory;

type Approver = Arc<dyn Fn(Tool, Value) -> BoxFuture<'static, bool> + Send + Sync>;

/// A [`Registry`] as a model sees it: portable names, definitions in a provider's format, checked
/// arguments, an approval hook, and results as text under a size cap.
///
/// It follows the registry's changes. Clones are cheap, and each has its own options.
///
/// ```
/// # async fn example() -> Result<(), mcp_bindgen::Error> {
/// use mcp_bindgen_bridge::{Provider, Registry, Tool, Toolbox};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Sum {
///     a: i64,
///     b: i64,
/// }
///
/// let registry = Registry::new();
/// registry.add(Tool::local("math.add", |sum: Sum, _| async move { Ok(sum.a + sum.b) }))?;
/// let toolbox = Toolbox::new(registry);
///
/// assert_eq!(toolbox.definitions(Provider::Anthropic)?[0]["name"], "math__add");
/// assert_eq!(toolbox.call("math__add", r#"{"a": 1, "b": 2}"#).await.text(), "3");
/// # Ok(()) }
/// # futures_util::FutureExt::now_or_never(example()).unwrap().unwrap();
/// ```
#[derive(Clone)]
pub struct Toolbox {
    registry: Registry,
    inventory: Arc<Mutex<Option<Arc<Inventory>>>>,
    approver: Option<Approver>,
    context: Context,
    max_result_bytes: usize,
    max_tools: usize,
    max_steps: usize,
    max_repeats: usize,
}

impl Toolbox {
    /// The tools of `registry`, but for those that a server marks as not meant for a model.
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            inventory: Arc::default(),
            approver: None,
            context: Context::new(),
            max_result_bytes: 32 << 10,
            max_tools: 20,
            max_steps: 16,
            max_repeats: 1,
        }
    }

    /// Asks `approves` before each call whose arguments are valid. If it says no, the model is told
    /// that the call was declined.
    #[must_use]
    pub fn approve<F>(mut self, approves: impl Fn(Tool, Value) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = bool> + Send + 'static,
    {
        self.approver = Some(Arc::new(move |tool, with| approves(tool, with).boxed()));
        self
    }

    /// The context of each call, such as the end user on whose behalf it is made.
    #[must_use]
    pub fn context(mut self, context: Context) -> Self {
        self.context = context;
        self
    }

    /// The most bytes in a result's text, with the note that it was cut. The default is 32 KiB.
    #[must_use]
    pub fn max_result_bytes(mut self, bytes: usize) -> Self {
        self.max_result_bytes = bytes;
        self
    }

    /// How many tools a [`run`](Self::run) offers. With more than that, it offers those that fit
    /// the request, and two through which the model finds and calls others. The default is 20.
    #[must_use]
    pub fn max_tools(mut self, tools: usize) -> Self {
        self.max_tools = tools;
        self
    }

    /// How many times a [`run`](Self::run) asks the model. The default is 16.
    #[must_use]
    pub fn max_steps(mut self, steps: usize) -> Self {
        self.max_steps = steps;
        self
    }

    /// How many times a [`run`](Self::run) makes a call again, with no new call in between. The
    /// default is 1, which lets a model try again after a failure. Raise it for tools that are polled.
    #[must_use]
    pub fn max_repeats(mut self, repeats: usize) -> Self {
        self.max_repeats = repeats;
        self
    }

    /// Every tool, as the `tools` of a request to `provider`.
    ///
    /// # Errors
    ///
    /// [`Config`](mcp_bindgen::ErrorKind::Config), if there are more than the provider takes.
    pub fn definitions(&self, provider: Provider) -> Result<Vec<Value>, Error> {
        let inventory = self.inventory();
        let (count, most) = (inventory.items().len(), provider.max_tools());
        if count > most {
            return Err(misconfigured(format!(
                "{provider:?} takes {most} tools, and there are {count}; use `Toolbox::search`, or mount fewer"
            )));
        }
        Ok(provider.tools(inventory.items().iter().map(|item| item.definition())))
    }

    /// Up to `limit` tools that fit what someone wants to do, as the `tools` of a request to `provider`.
    ///
    /// # Errors
    ///
    /// The [`Ranker`](crate::Ranker)'s.
    pub async fn search(
        &self,
        provider: Provider,
        query: &str,
        limit: usize,
    ) -> Result<Vec<Value>, Error> {
        let (inventory, limit) = (self.inventory(), limit.min(provider.max_tools()));
        let found = inventory.search(query, limit).await?;
        Ok(provider.tools(found.iter().map(|item| item.definition())))
    }

    fn inventory(&self) -> Arc<Inventory> {
        let catalog = self.registry.catalog();
        let known = lock(&self.inventory).clone();
        known.filter(|it| it.is_of(&catalog)).unwrap_or_else(|| {
            let inventory = Arc::new(Inventory::new(catalog));
            let outdated = lock(&self.inventory).replace(Arc::clone(&inventory));
            drop(outdated);
            inventory
        })
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox")
            .field("registry", &self.registry)
            .finish_non_exhaustive()
    }
}
