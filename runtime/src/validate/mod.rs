//! Checks a tool's arguments before they are sent.

mod keys;
mod schema;

use std::sync::OnceLock;

use serde_json::{Map, Value};

pub(crate) use schema::SchemaCheck;

use crate::{Error, ErrorKind, Tool};

/// Checks arguments against a tool's whole input schema: ranges, patterns and lengths too.
///
/// [`Server::validate_arguments`](crate::Server::validate_arguments) does this for every call.
///
/// ```
/// use mcp_bindgen::{ArgumentValidator, Tool, json};
///
/// let schema = json!({ "type": "object", "properties": { "limit": { "maximum": 50 } } });
/// let tool = Tool::from_json(json!({ "name": "search", "inputSchema": schema })).unwrap();
/// let error = ArgumentValidator::new(&tool).check(&json!({ "limt": 5 })).unwrap_err();
/// assert!(error.message().contains("did you mean `limit`?"));
/// ```
#[derive(Debug)]
pub struct ArgumentValidator {
    tool: Tool,
    /// Compiled on first use, since a program calls few of a server's tools.
    check: OnceLock<SchemaCheck>,
}

impl ArgumentValidator {
    /// The validator of this tool. No schema is ever fetched, and `format` is not checked.
    pub fn new(tool: &Tool) -> Self {
        Self {
            tool: tool.clone(),
            check: OnceLock::new(),
        }
    }

    /// Refuses arguments that break the schema, or have a key that it neither names nor invites.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config), with the path of each fault and the nearest known name.
    pub fn check(&self, arguments: &Value) -> Result<(), Error> {
        let check = self.check.get_or_init(|| SchemaCheck::new(&self.tool));
        let mut faults = keys::unknown_keys(&check.schema, arguments);
        faults.extend(check.faults(arguments));
        if faults.is_empty() {
            return Ok(());
        }
        let message = format!("the arguments do not fit the schema: {}", faults.join("; "));
        Err(Error::new(ErrorKind::Config, message))
    }

    pub(crate) fn check_object(&self, arguments: &Map<String, Value>) -> Result<(), Error> {
        let checked = self.check(&arguments.clone().into());
        checked.map_err(|error| error.context("the call was not sent"))
    }
}
