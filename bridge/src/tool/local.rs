//! Rust functions as tools.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use mcp_bindgen::{Error, ErrorKind, Map, Reply, Value, json};
#[cfg(feature = "schemars")]
use schemars::{JsonSchema, generate::SchemaSettings, transform::RestrictFormats};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Tool, definition};
use crate::{BoxError, Context};

type Running = BoxFuture<'static, Result<Reply, Error>>;

impl Tool {
    /// A tool that runs `function`, with its arguments decoded as `A`.
    ///
    /// Its input schema is `A`'s, with the doc comments of its fields.
    ///
    /// A [`Reply`] is returned as it is, a string as text, and anything else as structured content
    /// with its JSON as text. An [`Error`] keeps its kind. Any other error, a panic, and arguments
    /// that do not decode are the tool's own failure, as they would be on a server.
    ///
    /// ```
    /// use mcp_bindgen_bridge::Tool;
    ///
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Text {
    ///     text: String,
    /// }
    ///
    /// let shout = Tool::local("shout", |input: Text, _| async move { Ok(input.text.to_uppercase()) })
    ///     .with_description("Puts text in capitals");
    /// assert_eq!(shout.parameters()[0].name(), "text");
    /// ```
    #[cfg(feature = "schemars")]
    pub fn local<A, F, R>(
        name: impl Into<String>,
        function: impl Fn(A, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send + 'static,
        F: Future<Output = Result<R, Box<dyn std::error::Error + Send + Sync>>> + Send + 'static,
        R: Serialize + 'static,
    {
        Self::function(name, function).with_input_schema(input_schema::<A>())
    }

    /// A local tool with no schema yet. The gateway writes its own, so the command builds no schemars.
    pub(crate) fn function<A, F, R>(
        name: impl Into<String>,
        function: impl Fn(A, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + Send + 'static,
        F: Future<Output = Result<R, BoxError>> + Send + 'static,
        R: Serialize + 'static,
    {
        let function = Arc::new(function);
        let handler = move |arguments: Map<String, Value>, context| {
            let function = Arc::clone(&function);
            let run = async move {
                let arguments = serde_path_to_error::deserialize(Value::Object(arguments))
                    .map_err(|error| {
                        failure(format!("invalid arguments: {error}")).with_may_have_run(false)
                    })?;
                reply(&function(arguments, context).await.map_err(own_error)?)
            };
            unless_it_panics(run.boxed())
        };
        let json = json!({ "name": name.into(), "inputSchema": { "type": "object" } });
        Self::from_parts(definition(json), Arc::new(handler))
    }

    /// Says what it does.
    #[must_use]
    pub fn with_description(self, description: impl Into<String>) -> Self {
        self.with_field("description", description.into().into())
    }

    /// Replaces the JSON Schema of its arguments. Only a `Toolbox` checks them against it.
    #[must_use]
    pub fn with_input_schema(self, schema: impl Into<Value>) -> Self {
        self.with_field("inputSchema", schema.into())
    }

    /// Gives the JSON Schema of its result.
    #[must_use]
    pub fn with_output_schema(self, schema: impl Into<Value>) -> Self {
        self.with_field("outputSchema", schema.into())
    }

    /// Puts it in a category.
    #[must_use]
    pub fn with_category(mut self, category: impl AsRef<str>) -> Self {
        self.category = Some(category.as_ref().into());
        self
    }

    /// Says whether it changes nothing.
    #[must_use]
    pub fn with_read_only_hint(self, hint: bool) -> Self {
        self.with_hint("readOnlyHint", hint)
    }

    /// Says whether it may destroy data.
    #[must_use]
    pub fn with_destructive_hint(self, hint: bool) -> Self {
        self.with_hint("destructiveHint", hint)
    }

    /// Says whether repeating a call has no further effect.
    #[must_use]
    pub fn with_idempotent_hint(self, hint: bool) -> Self {
        self.with_hint("idempotentHint", hint)
    }

    /// Says whether it reaches beyond its own data.
    #[must_use]
    pub fn with_open_world_hint(self, hint: bool) -> Self {
        self.with_hint("openWorldHint", hint)
    }

    fn with_hint(self, key: &str, hint: bool) -> Self {
        let hints = self.as_json().get("annotations").and_then(Value::as_object);
        let mut hints = hints.cloned().unwrap_or_default();
        hints.insert(key.to_owned(), hint.into());
        self.with_field("annotations", hints.into())
    }
}

/// Without the type's name and Rust's formats, such as `uint8`, which tell a model nothing.
#[cfg(feature = "schemars")]
fn input_schema<A: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft2020_12().with_transform(RestrictFormats::default());
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    schema.remove("$schema");
    schema.remove("title");
    schema.insert("type".into(), "object".into());
    schema.into()
}

fn unless_it_panics(run: Running) -> Running {
    let panicked = |_| Err(failure("the tool panicked".into()));
    let caught = AssertUnwindSafe(run).catch_unwind();
    caught.map(move |it| it.unwrap_or_else(panicked)).boxed()
}

fn reply<R: Serialize + 'static>(output: &R) -> Result<Reply, Error> {
    if let Some(reply) = (output as &dyn Any).downcast_ref::<Reply>() {
        if reply.is_error() {
            return Err(Error::new(ErrorKind::Tool, reply.text()).with_reply(reply.clone()));
        }
        return Ok(reply.clone());
    }
    Ok(match serde_json::to_value(output) {
        Ok(Value::Null) => Reply::from_json(json!({ "content": [] })),
        Ok(Value::String(text)) => Reply::from_text(text),
        Ok(value) => {
            let text = json!({ "type": "text", "text": value.to_string() });
            Reply::from_json(json!({ "content": [text], "structuredContent": value }))
        }
        Err(error) => return Err(failure(format!("its result is not JSON: {error}"))),
    })
}

fn own_error(error: BoxError) -> Error {
    match error.downcast::<Error>() {
        Ok(error) if error.kind() == ErrorKind::Tool && error.reply().is_none() => {
            let reply = error_reply(error.message());
            error.with_reply(reply)
        }
        Ok(error) => *error,
        Err(error) => failure(error.to_string()),
    }
}

fn failure(message: String) -> Error {
    let reply = error_reply(&message);
    Error::new(ErrorKind::Tool, message).with_reply(reply)
}

fn error_reply(message: &str) -> Reply {
    Reply::from_json(json!({ "content": [{ "type": "text", "text": message }], "isError": true }))
}
