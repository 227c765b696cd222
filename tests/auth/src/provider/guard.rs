//! What stands in front of the MCP server.

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::Shared;

/// Not a well-known path, so that only the challenge leads here.
const METADATA: &str = "/resource-metadata";

pub(super) async fn guard(State(shared): State<Shared>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    {
        let state = shared.lock();
        let resource = &state.resource;
        if head.uri.path() == METADATA {
            let issuer = state.rules.other_issuer.as_ref().unwrap_or(&state.issuer);
            return json!({ "resource": resource, "authorization_servers": [issuer] })
                .to_string()
                .into_response();
        }
        let refuse = |status: StatusCode, fields: &str| {
            let challenge = format!(r#"Bearer {fields}, resource_metadata="{resource}{METADATA}""#);
            (status, [(WWW_AUTHENTICATE, challenge)]).into_response()
        };
        let token = head
            .headers
            .get(AUTHORIZATION)
            .and_then(|it| it.to_str().ok());
        let grant = token.and_then(|it| state.access_tokens.get(it.strip_prefix("Bearer ")?));
        let Some(grant) = grant.filter(|_| !state.rules.refuses_all) else {
            return refuse(StatusCode::UNAUTHORIZED, r#"scope="read""#);
        };
        let message: Value = serde_json::from_slice(&body).unwrap_or_default();
        if message["params"]["name"] == "write" && !grant.scope.split(' ').any(|it| it == "write") {
            return refuse(
                StatusCode::FORBIDDEN,
                r#"error="insufficient_scope", scope="write""#,
            );
        }
    }
    next.run(Request::from_parts(head, Body::from(body))).await
}
