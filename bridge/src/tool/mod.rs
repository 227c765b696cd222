//! The one interface to a tool, wherever it runs.

mod fingerprint;
mod local;
mod parameter;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use futures_util::future::BoxFuture;
use mcp_bindgen::{Error, Map, Reply, Value, json};
use serde::Serialize;

pub(crate) use fingerprint::FINGERPRINT_PREFIX;
pub use parameter::Parameter;

use crate::{Context, address, misconfigured};

pub(crate) type Handler = Arc<
    dyn Fn(Map<String, Value>, Context) -> BoxFuture<'static, Result<Reply, Error>> + Send + Sync,
>;

/// Finished calls, of one local tool or of a whole server.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    pub(crate) calls: AtomicU64,
    pub(crate) errors: AtomicU64,
}

/// A tool that can be described and called: a local function or a server's, with nothing to tell
/// them apart. Clones are cheap.
#[derive(Clone)]
pub struct Tool {
    address: Arc<str>,
    pub(crate) definition: Arc<mcp_bindgen::Tool>,
    pub(crate) category: Option<Arc<str>>,
    pub(crate) counts: Arc<Counts>,
    handler: Handler,
}

impl Tool {
    pub(crate) fn from_parts(definition: mcp_bindgen::Tool, handler: Handler) -> Self {
        Self {
            address: definition.name().into(),
            definition: Arc::new(definition),
            category: None,
            counts: Arc::default(),
            handler,
        }
    }

    /// The same tool, as seen from outside `group`.
    pub(crate) fn within(&self, group: &str) -> Self {
        Self {
            address: address::join(group, &self.address).into(),
            ..self.clone()
        }
    }

    /// Sets one key of the definition.
    pub(crate) fn with_field(mut self, key: &str, value: Value) -> Self {
        let mut fields = self.definition.as_json().clone();
        fields.insert(key.to_owned(), value);
        self.definition = Arc::new(definition(fields.into()));
        self
    }

    pub(crate) fn renamed(self, name: &str) -> Self {
        Self {
            address: name.into(),
            ..self.with_field("name", name.into())
        }
    }

    /// A server may keep a tool for its own user interface, and hosts then hide it from the model.
    pub(crate) fn is_for_models(&self) -> bool {
        self.is_visible_to("model")
    }

    pub(crate) fn is_visible_to(&self, viewer: &str) -> bool {
        let meta = self.as_json().get("_meta");
        let visibility = meta.and_then(|meta| meta["ui"]["visibility"].as_array());
        visibility.is_none_or(|viewers| viewers.iter().any(|it| it == viewer))
    }

    /// Its name within its group.
    pub fn name(&self) -> &str {
        self.definition.name()
    }

    /// Its groups and name, such as `dev.github.create_issue`, in the registry that gave it.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The name to show to people.
    pub fn title(&self) -> Option<&str> {
        self.definition.title()
    }

    /// What it does, or the empty string.
    pub fn description(&self) -> &str {
        self.definition.description().unwrap_or_default()
    }

    /// The category that it was given, by itself or with its server.
    pub fn category(&self) -> Option<&str> {
        self.category.as_deref()
    }

    /// The JSON Schema of its arguments.
    pub fn input_schema(&self) -> &Value {
        static ANY: LazyLock<Value> = LazyLock::new(|| json!({ "type": "object" }));
        self.definition.input_schema().unwrap_or(&ANY)
    }

    /// The JSON Schema of its structured result.
    pub fn output_schema(&self) -> Option<&Value> {
        self.definition.output_schema()
    }

    /// The top-level properties of its input schema, with the required ones first.
    pub fn parameters(&self) -> Vec<Parameter<'_>> {
        parameter::all_of(self.input_schema())
    }

    /// Whether it says that it changes nothing.
    pub fn read_only_hint(&self) -> Option<bool> {
        self.definition.read_only_hint()
    }

    /// Whether it says that it may destroy data.
    pub fn destructive_hint(&self) -> Option<bool> {
        self.definition.destructive_hint()
    }

    /// Whether it says that repeating a call has no further effect.
    pub fn idempotent_hint(&self) -> Option<bool> {
        self.definition.idempotent_hint()
    }

    /// Whether it says that it reaches beyond its own data.
    pub fn open_world_hint(&self) -> Option<bool> {
        self.definition.open_world_hint()
    }

    /// Its whole entry in a tool list, with the keys that have no method here.
    pub fn as_json(&self) -> &Map<String, Value> {
        self.definition.as_json()
    }

    /// Calls it. `arguments` must serialise to an object, or to null for none.
    ///
    /// Dropping the future cancels the call.
    ///
    /// # Errors
    ///
    /// The tool's or its connection's, with the tool's address as [`Error::tool`].
    pub async fn call(&self, arguments: impl Serialize, context: Context) -> Result<Reply, Error> {
        let refusal = match serde_json::to_value(arguments) {
            Ok(Value::Object(arguments)) => return self.run(arguments, context).await,
            Ok(Value::Null) => return self.run(Map::new(), context).await,
            Ok(_) => "the arguments must be a JSON object".to_owned(),
            Err(error) => format!("the arguments are not JSON: {error}"),
        };
        Err(misconfigured(refusal).with_tool(self.address()))
    }

    pub(crate) async fn run(
        &self,
        arguments: Map<String, Value>,
        context: Context,
    ) -> Result<Reply, Error> {
        self.counted((self.handler)(arguments, context).await)
    }

    /// Counts a finished call, and names the tool in its error.
    pub(crate) fn counted(&self, outcome: Result<Reply, Error>) -> Result<Reply, Error> {
        self.counts.calls.fetch_add(1, Ordering::Relaxed);
        outcome.map_err(|error| {
            self.counts.errors.fetch_add(1, Ordering::Relaxed);
            error.with_tool(self.address())
        })
    }
}

fn definition(json: Value) -> mcp_bindgen::Tool {
    mcp_bindgen::Tool::from_json(json).expect("every definition made here has a name")
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool")
            .field("address", &self.address)
            .field("category", &self.category)
            .finish_non_exhaustive()
    }
}
