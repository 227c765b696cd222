//! What stands in front of the MCP server.

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Shared, patched};

/// Not a well-known path, so that only the challenge leads here.
const METADATA: &str = "/resource-metadata";

pub(super) async fn guard(State(shared): State<Shared>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    {
        let mut state = shared.lock();
        let (resource, rules) = (state.resource.clone(), state.rules.clone());
        if rules
            .access_header
            .is_some_and(|name| !head.headers.contains_key(name))
        {
            return StatusCode::FORBIDDEN.into_response();
        }
        if head.uri.path() == METADATA {
            let issuer = rules.other_issuer.as_ref().unwrap_or(&state.issuer);
            let metadata = json!({ "resource": resource, "authorization_servers": [issuer] });
            return patched(metadata, &rules.resource_fields)
                .to_string()
                .into_response();
        }
        let scheme = if rules.requires_dpop {
            "DPoP"
        } else {
            "Bearer"
        };
        let nonce = format!("server-nonce-{}", rules.nonce);
        let refuse = |status: StatusCode, fields: &str| {
            let challenge =
                format!(r#"{scheme} {fields}, resource_metadata="{resource}{METADATA}""#);
            let headers = [
                ("www-authenticate", challenge),
                ("dpop-nonce", nonce.clone()),
            ];
            (status, headers).into_response()
        };
        let token = head
            .headers
            .get(AUTHORIZATION)
            .and_then(|it| it.to_str().ok());
        let token = token.and_then(|it| Some(it.strip_prefix(scheme)?.trim()));
        let grant = token.and_then(|it| state.access_tokens.get(it).cloned());
        let Some(grant) = grant.filter(|_| !rules.refuses_all) else {
            return refuse(StatusCode::UNAUTHORIZED, r#"scope="read""#);
        };
        if rules.requires_dpop {
            let address = format!("{resource}{}", head.uri.path());
            let expected = json!({ "htm": head.method.as_str(), "htu": address, "nonce": nonce });
            let key = state.check_proof(&head.headers, &expected, token);
            if key != Ok(grant.key) {
                let code = key.err().unwrap_or("invalid_token");
                return refuse(StatusCode::UNAUTHORIZED, &format!(r#"error="{code}""#));
            }
        }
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
