//! Reads what an authorization server answers, in the forms that real ones use.

use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use serde_json::Value;
use url::form_urlencoded;

use super::clock::now;
use super::error::auth_error;
use super::record::{Login, scope_list, widen};
use crate::Error;
use crate::error::Recovery;

pub(super) const FORM: &str = "application/x-www-form-urlencoded";

/// The error codes that say to try again later, and nothing about the request.
const TRANSIENT_CODES: &[&str] = &["server_error", "temporarily_unavailable", "slow_down"];

pub(super) struct OAuthResponse {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    /// Null if the body is neither JSON nor a form.
    pub(super) fields: Value,
}

impl OAuthResponse {
    pub(super) fn new(status: StatusCode, headers: HeaderMap, body: &[u8]) -> Self {
        let content_type = headers.get(CONTENT_TYPE);
        let is_form = content_type.is_some_and(|it| it.as_bytes().starts_with(FORM.as_bytes()));
        Self {
            status,
            headers,
            fields: match is_form {
                true => form_urlencoded::parse(body).collect(),
                false => serde_json::from_str(
                    &mcp_bindgen_manifest::decode_text(body).unwrap_or_default(),
                )
                .unwrap_or_default(),
            },
        }
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        text(&self.fields[name])
    }

    /// The OAuth error code. GitHub and Slack give one with a 200.
    pub(super) fn code(&self) -> Option<&str> {
        self.text("error").or(text(&self.fields["error"]["code"]))
    }

    pub(super) fn is_success(&self) -> bool {
        self.status.is_success() && self.code().is_none()
    }

    pub(super) fn is_transient(&self) -> bool {
        self.status.is_server_error()
            || matches!(
                self.status,
                StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS
            )
            || self.code().is_some_and(|it| TRANSIENT_CODES.contains(&it))
    }

    /// True if it may be the way in which the client authenticated that was refused.
    pub(super) fn refuses_client(&self) -> bool {
        // Beside `invalid_client` there are `bad_client_secret` and `incorrect_client_credentials`,
        // while `unauthorized_client` is about the grant.
        let is_about_client = |code: &str| {
            code == "invalid_request" || (code.contains("client") && code != "unauthorized_client")
        };
        let status = self.status == StatusCode::UNAUTHORIZED;
        !self.is_transient() && self.code().map_or(status, is_about_client)
    }

    /// Returns whether it has any.
    pub(super) fn put_tokens_in(&self, login: &mut Login) -> bool {
        // Slack gives a user's token beside the place for a bot's.
        let mut places = [&self.fields, &self.fields["authed_user"]].into_iter();
        let found = places.find_map(|fields| Some((fields, text(&fields["access_token"])?)));
        let Some((fields, access_token)) = found.filter(|_| self.status.is_success()) else {
            return false;
        };
        login.access_token = access_token.to_owned();
        let refresh_token = text(&fields["refresh_token"]).map(str::to_owned);
        login.refresh_token = refresh_token.or(login.refresh_token.take());
        let number = |it: &Value| it.as_f64().or_else(|| it.as_str()?.trim().parse().ok());
        let seconds = number(&fields["expires_in"]).filter(|seconds| *seconds > 0.0);
        login.issued_at = now();
        login.expires_at = seconds.map(|seconds| login.issued_at.saturating_add(seconds as u64));
        if let Some(key) = &mut login.dpop {
            let token_type = text(&fields["token_type"]).unwrap_or_default();
            key.binds_access_token = token_type.eq_ignore_ascii_case("DPoP");
        }
        let granted = texts(&fields["scope"]).flat_map(scope_list);
        for scopes in Vec::from_iter(granted.filter(|scope| !login.scopes.contains(scope))) {
            // GitHub and Slack separate scopes with commas.
            widen(&mut login.scopes, &scope_list(&scopes.replace(',', " ")));
        }
        true
    }

    /// Why this is not the answer that was wanted.
    pub(super) fn error(&self) -> Error {
        let description = self.text("error_description").or(self.text("message"));
        let description = description.or(text(&self.fields["error"]["message"]));
        let said = Vec::from_iter(self.code().into_iter().chain(description)).join(": ");
        let status = self.status;
        let error = auth_error(if status.is_redirection() {
            format!("HTTP {status}; a redirect to another origin is not followed")
        } else if said.is_empty() && status.is_success() {
            format!("HTTP {status}, with an answer that is not what OAuth prescribes")
        } else if said.is_empty() {
            format!("HTTP {status}")
        } else {
            format!("HTTP {status}: {}", with_advice(&said))
        });
        match self.is_transient() {
            true => error.with_recovery(Recovery::BACK_OFF),
            false => error,
        }
    }
}

/// Adds the setting that answers a provider's complaint, if there is one.
pub(super) fn with_advice(complaint: &str) -> String {
    if complaint.starts_with("invalid_target") || complaint.contains("resource") {
        return format!(
            "{complaint}; if the provider does not take this `resource` parameter, set `resource` \
             in `oauth` to false or to the address that it wants"
        );
    }
    complaint.to_owned()
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// The texts in a list, or a lone one.
pub(super) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    let items = (value.as_array()).map_or(std::slice::from_ref(value), Vec::as_slice);
    let texts = items.iter().filter_map(Value::as_str).map(str::trim);
    texts.filter(|text| !text.is_empty())
}
