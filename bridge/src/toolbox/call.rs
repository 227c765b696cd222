//! One tool call of a model's, from its name and arguments to its result.

use mcp_bindgen::{Error, ErrorKind, Reply, Value, json};

use super::Toolbox;
use super::inventory::{Inventory, Item};
use super::result::ToolResult;

/// Only this much of a name is compared or repeated.
const NAME_CHARS: usize = 128;

impl Toolbox {
    /// Runs a model's tool call: checks the arguments, asks for approval, and calls the tool.
    ///
    /// `arguments` is an object, or the JSON text of one, as OpenAI gives it. Every failure is in
    /// the result's text, for the model to act on. Dropping the future cancels the call.
    pub async fn call(&self, name: &str, arguments: impl Into<Value>) -> ToolResult {
        self.call_in(&self.inventory(), name, arguments.into())
            .await
    }

    pub(super) async fn call_in(&self, all: &Inventory, name: &str, given: Value) -> ToolResult {
        let outcome = match all.item(name) {
            Some(item) => self.attempt(item, &given).await,
            None => Err(unknown(all, name)),
        };
        self.result(name, given, outcome)
    }

    pub(super) fn result(
        &self,
        name: &str,
        given: Value,
        outcome: Result<Reply, Error>,
    ) -> ToolResult {
        let arguments = parsed(&given).unwrap_or(given);
        ToolResult::new(name, arguments, outcome, self.max_result_bytes)
    }

    async fn attempt(&self, item: &Item, given: &Value) -> Result<Reply, Error> {
        let arguments = checked(item, given)?;
        if let Some(approves) = &self.approver
            && !approves(item.tool.clone(), arguments.clone()).await
        {
            return Err(refusal(
                "the user declined this call, so it was not made. Do not try it again unless they ask",
            ));
        }
        item.tool.call(arguments, self.context.clone()).await
    }
}

/// A call that was not made.
fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Tool, message).with_may_have_run(false)
}

fn unknown(all: &Inventory, name: &str) -> Error {
    let name = String::from_iter(name.chars().take(NAME_CHARS));
    // A model often leaves out the group.
    let distance = |item: &&Item| {
        let names = [item.name.as_str(), item.tool.name()];
        names
            .map(|known| strsim::osa_distance(known, &name))
            .into_iter()
            .min()
    };
    let nearest = all.items().iter().min_by_key(distance);
    let advice = nearest.map(|item| format!("; the nearest is {:?}", item.name));
    let advice = advice.unwrap_or_default();
    refusal(format!("there is no tool named {name:?}{advice}"))
}

/// The arguments as an object.
pub(super) fn parsed(given: &Value) -> Result<Value, Error> {
    let value = match given {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => serde_json::from_str(text)
            .map_err(|error| refusal(format!("the arguments are not valid JSON: {error}")))?,
        value => value.clone(),
    };
    match value {
        Value::Null => Ok(json!({})),
        Value::Object(_) => Ok(value),
        _ => Err(refusal("the arguments must be a JSON object")),
    }
}

/// The arguments as the tool names them, if they fit its schema.
pub(super) fn checked(item: &Item, given: &Value) -> Result<Value, Error> {
    let mut arguments = parsed(given)?;
    item.schema().restore_keys(&mut arguments);
    item.validator().check(&arguments).map_err(|error| {
        let faults = error.message();
        refusal(format!(
            "{faults}\nThe call was not made. Correct the arguments and call again."
        ))
    })?;
    Ok(arguments)
}
