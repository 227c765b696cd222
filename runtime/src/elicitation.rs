//! A server's questions to the user, in the middle of a call.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::background;

pub(crate) const METHOD: &str = "elicitation/create";

pub(crate) type Handler = Arc<dyn Fn(Elicitation) -> BoxFuture<'static, Answer> + Send + Sync>;

/// A server's request for input: a form to fill in, or a page to visit.
#[derive(Debug, Clone)]
pub struct Elicitation {
    params: Value,
    user: Option<Arc<str>>,
}

impl Elicitation {
    /// What the server wants, in its own words.
    pub fn message(&self) -> &str {
        self.params["message"].as_str().unwrap_or_default()
    }

    /// The JSON Schema of the form, if it is one.
    pub fn schema(&self) -> Option<&Value> {
        self.params.get("requestedSchema")
    }

    /// The page that the user should visit, if it is one.
    pub fn url(&self) -> Option<&str> {
        self.params["url"].as_str()
    }

    /// The end user to ask, on a connection from [`for_user`](crate::Connection::for_user).
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }
}

/// The user's response to an [`Elicitation`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// The form's fields as an object; those left out take the schema's defaults. For a page, the
    /// value is ignored.
    Accept(Value),
    /// The user said no.
    Decline,
    /// The user dismissed the question.
    Cancel,
}

/// Puts a request to the handler, and gives the result to send back.
pub(crate) async fn ask(handler: &Handler, params: Value, user: Option<Arc<str>>) -> Value {
    let request = Elicitation { params, user };
    let schema = request.schema().cloned();
    let handler = Arc::clone(handler);
    let (mut sender, answer) = oneshot::channel();
    // A thread of its own, since a handler may well block on a terminal.
    background::handle().spawn_blocking(move || {
        background::handle().block_on(async {
            tokio::select! {
                answer = handler(request) => drop(sender.send(answer)),
                () = sender.closed() => {}
            }
        });
    });
    match (answer.await, schema) {
        (Ok(Answer::Accept(fields)), Some(schema)) => {
            json!({ "action": "accept", "content": with_defaults(fields, &schema) })
        }
        (Ok(Answer::Accept(_)), None) => json!({ "action": "accept" }),
        (Ok(Answer::Decline), _) => json!({ "action": "decline" }),
        (Ok(Answer::Cancel) | Err(_), _) => json!({ "action": "cancel" }),
    }
}

fn with_defaults(mut fields: Value, schema: &Value) -> Value {
    if fields.is_null() {
        fields = json!({});
    }
    if let (Some(fields), Some(properties)) =
        (fields.as_object_mut(), schema["properties"].as_object())
    {
        for (name, property) in properties {
            if let Some(default) = property.get("default") {
                fields.entry(name).or_insert_with(|| default.clone());
            }
        }
    }
    fields
}
