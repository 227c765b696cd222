//! A server's questions to the user, in the middle of a call.

use std::sync::Arc;

use serde_json::{Value, json};

use super::AsyncHandler;
use crate::{Error, protocol};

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

    /// The request's parameters, as the server sent them.
    pub fn as_json(&self) -> &Value {
        &self.params
    }
}

impl Error {
    /// The pages that the user must visit before the call can succeed (JSON-RPC error -32042).
    pub fn elicitations(&self) -> Vec<Elicitation> {
        let is_asking = self.code() == Some(protocol::code::URL_ELICITATION_REQUIRED);
        let data = self.data().filter(|_| is_asking);
        let asked = data.and_then(|data| data["elicitations"].as_array());
        let asked = asked.into_iter().flatten().cloned();
        let elicitation = |params| Elicitation { params, user: None };
        asked.map(elicitation).collect()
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
pub(crate) async fn elicit(
    handler: &AsyncHandler<Elicitation, Answer>,
    params: Value,
    user: Option<Arc<str>>,
) -> Value {
    let request = Elicitation { params, user };
    let schema = request.schema().cloned();
    match (handler.run(request).await, schema) {
        (Some(Answer::Accept(fields)), Some(schema)) => {
            json!({ "action": "accept", "content": with_defaults(fields, &schema) })
        }
        (Some(Answer::Accept(_)), None) => json!({ "action": "accept" }),
        (Some(Answer::Decline), _) => json!({ "action": "decline" }),
        (Some(Answer::Cancel) | None, _) => json!({ "action": "cancel" }),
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
