//! The results of the methods beside `tools/call`.

mod completion;
mod prompt;
mod resource;

pub use completion::{Completion, CompletionTarget};
pub use mcp_bindgen_manifest::Resource;
pub use prompt::{Message, PromptResult};
pub use resource::ResourceContents;

use serde_json::Value;

use crate::{Error, ErrorKind, Reply};

/// Takes the list under `key` out of a result. Go writes null for an empty one.
pub(crate) fn take_list(result: &mut Value, key: &str) -> Result<Vec<Value>, Error> {
    match result.get_mut(key).map(Value::take) {
        Some(Value::Array(entries)) => Ok(entries),
        Some(Value::Null) => Ok(Vec::new()),
        Some(Value::Object(fields)) if fields.is_empty() => Ok(Vec::new()),
        _ => Err(Error::new(
            ErrorKind::Protocol,
            format!("the result has no list of `{key}`"),
        )),
    }
}

/// The entries of a list that `read` accepts, in order.
pub(crate) fn entries<T>(
    list: &Reply,
    key: &str,
    read: fn(Value) -> Option<T>,
) -> Result<Vec<T>, Error> {
    let entries = take_list(&mut list.parse()?, key)?;
    Ok(entries.into_iter().filter_map(read).collect())
}
