//! Who we are to a server, and our answers to its requests.

use std::sync::Arc;

use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientResult, CustomResult, ErrorCode, ErrorData,
    Implementation, ProtocolVersion, ServerNotification, ServerRequest, TASKS_EXTENSION_ID,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{RoleClient, Service};
use serde_json::{Value, json};

use super::Context;
use crate::elicitation;

pub(super) struct Handler(pub(super) Arc<Context>);

impl Context {
    /// Answers a request for input, whether it came as a request or inside a result.
    pub(crate) async fn answer(&self, method: &str, params: Value) -> Option<Value> {
        let handler = self.server().options.elicitation.as_ref();
        let handler = handler.filter(|_| method == elicitation::METHOD)?;
        Some(elicitation::ask(handler, params, self.user.clone()).await)
    }
}

impl Service<RoleClient> for Handler {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        let unknown = ErrorData::new(
            ErrorCode::METHOD_NOT_FOUND,
            request.method().to_owned(),
            None,
        );
        let answer = match request {
            ServerRequest::PingRequest(_) => Some(json!({})),
            ServerRequest::CustomRequest(request) => {
                let answer = self
                    .0
                    .answer(&request.method, request.params.unwrap_or_default());
                context.ct.run_until_cancelled(answer).await.flatten()
            }
            _ => None,
        };
        Ok(ClientResult::CustomResult(CustomResult(
            answer.ok_or(unknown)?,
        )))
    }

    /// The exchange has already taken those that concern us.
    async fn handle_notification(
        &self,
        _: ServerNotification,
        _: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    fn get_info(&self) -> ClientConfig {
        let options = &self.0.server().options;
        let mut capabilities = json!({ "extensions": { TASKS_EXTENSION_ID: {} } });
        if options.elicitation.is_some() {
            capabilities["elicitation"] = json!({ "form": {}, "url": {} });
        }
        let capabilities: ClientCapabilities =
            serde_json::from_value(capabilities).expect("these are valid capabilities");
        let (name, version) = options.client_info();
        ClientConfig::new(capabilities, Implementation::new(name, version))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}
