//! An ordinary rmcp server. Its tests call it through a typed client, with no child process.

use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::schemars::{self, JsonSchema};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
struct Operands {
    a: i64,
    b: i64,
}

#[derive(Serialize, JsonSchema)]
struct Answer {
    value: i64,
}

/// Adds and divides whole numbers.
#[derive(Debug)]
pub struct Calculator;

#[tool_router]
impl Calculator {
    /// Adds `b` to `a`.
    #[tool(annotations(read_only_hint = true))]
    fn add(
        &self,
        Parameters(Operands { a, b }): Parameters<Operands>,
    ) -> Result<Json<Answer>, String> {
        let value = a.checked_add(b).ok_or("the sum is too large")?;
        Ok(Json(Answer { value }))
    }

    /// Divides `a` by `b`, and drops the remainder.
    #[tool(annotations(read_only_hint = true))]
    fn divide(
        &self,
        Parameters(Operands { a, b }): Parameters<Operands>,
    ) -> Result<Json<Answer>, String> {
        let value = a.checked_div(b).ok_or(format!("cannot divide by {b}"))?;
        Ok(Json(Answer { value }))
    }
}

#[tool_handler(name = "calculator", version = "1.0.0")]
impl ServerHandler for Calculator {}
