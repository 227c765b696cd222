//! The in-process server: the fast server's small tools, written with rmcp.

use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

pub(crate) struct Adder;

impl ServerHandler for Adder {
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let argument = |name| request.arguments.as_ref()?.get(name)?.as_i64();
        let mut result = CallToolResult::success(Vec::new());
        result.structured_content = Some(match argument("a").zip(argument("b")) {
            Some((a, b)) => json!({ "sum": a + b }),
            None => json!({ "pid": std::process::id() }),
        });
        Ok(result.into())
    }
}
