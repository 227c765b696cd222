//! The authorization server.

use std::time::Duration;

use axum::Router;
use axum::extract::State as Given;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use super::{Fields, Grant, Shared, State, patched};

const NONCE: &str = "issuer-nonce";
const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const TOKEN_EXCHANGE: &str = "urn:ietf:params:oauth:grant-type:token-exchange";

pub(super) fn routes(state: Shared) -> Router {
    Router::new()
        .route("/.well-known/oauth-authorization-server", get(metadata))
        .route(
            "/{tenant}/v2.0/.well-known/openid-configuration",
            get(metadata),
        )
        .route("/revoke", post(revoke))
        .route("/register", post(register))
        .route("/authorize", get(authorize))
        .route("/token", post(token))
        .with_state(state)
}

fn reply(status: StatusCode, json: &Value) -> Response {
    (
        status,
        [("content-type", "application/json"), ("dpop-nonce", NONCE)],
        json.to_string(),
    )
        .into_response()
}

fn fields(encoded: &str) -> Fields {
    form_urlencoded::parse(encoded.as_bytes())
        .into_owned()
        .collect()
}

async fn metadata(Given(shared): Given<Shared>) -> Response {
    let State { issuer, rules, .. } = &*shared.lock();
    let metadata = json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "revocation_endpoint": format!("{issuer}/revoke"),
        "registration_endpoint": (!rules.no_registration).then(|| format!("{issuer}/register")),
        "code_challenge_methods_supported": (!rules.hides_pkce).then_some(["S256"]),
        "client_id_metadata_document_supported": rules.takes_metadata_urls,
        "authorization_response_iss_parameter_supported": true,
    });
    reply(StatusCode::OK, &patched(metadata, &rules.metadata_fields))
}

async fn register(Given(shared): Given<Shared>, body: String) -> Response {
    let mut state = shared.lock();
    let mut client: Value = serde_json::from_str(&body).expect("a registration is JSON");
    if state.rules.refuses_ip_redirects && body.contains("127.0.0.1") {
        return StatusCode::FORBIDDEN.into_response();
    }
    state.seen.registrations += 1;
    let id = format!("client-{}", state.seen.registrations);
    let secret = state.rules.issues_secrets.then(|| state.mint("secret"));
    (client["client_id"], client["client_secret"]) = (json!(id), json!(secret));
    state.clients.insert(id, secret);
    reply(
        StatusCode::CREATED,
        &patched(client, &state.rules.registration_fields),
    )
}

async fn authorize(Given(shared): Given<Shared>, uri: Uri) -> Response {
    let (mut state, login) = (shared.lock(), fields(uri.query().unwrap_or_default()));
    state.seen.logins.push(login.clone());
    let client = &login["client_id"];
    if state.rules.takes_metadata_urls && client.starts_with("https://") {
        state.clients.insert(client.clone(), None);
    }
    if !state.clients.contains_key(client) || login["code_challenge_method"] != "S256" {
        return StatusCode::BAD_REQUEST.into_response();
    }
    let mut back = Url::parse(&login["redirect_uri"]).expect("a redirect address");
    let answer = if state.rules.denies {
        ("error", "access_denied".to_owned())
    } else {
        let code = state.mint("code");
        state.codes.insert(code.clone(), login.clone());
        ("code", code)
    };
    let published = state.rules.metadata_fields["issuer"].as_str();
    let sender = published
        .unwrap_or(&state.issuer)
        .replace("{tenantid}", "acme");
    let pairs = [answer, ("state", login["state"].clone()), ("iss", sender)];
    back.query_pairs_mut().extend_pairs(pairs);
    Redirect::to(back.as_str()).into_response()
}

async fn token(Given(shared): Given<Shared>, headers: HeaderMap, body: String) -> Response {
    let response = {
        let mut state = shared.lock();
        state
            .seen
            .issuer_headers
            .extend(headers.keys().map(ToString::to_string));
        let mut request = fields(&body);
        let authorization = headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok());
        request.extend(authorization.map(|it| ("authorization".into(), it.into())));
        state.seen.token_requests.push(request);
        if let Some(elsewhere) = &state.rules.token_redirect {
            return Redirect::temporary(elsewhere).into_response();
        } else if state.rules.is_down {
            return StatusCode::SERVICE_UNAVAILABLE.into_response();
        }
        match state.exchange(&headers, &fields(&body)) {
            Ok(tokens) => reply(StatusCode::OK, &tokens),
            Err(code) if state.rules.refuses_with_ok => {
                reply(StatusCode::OK, &json!({ "error": code }))
            }
            Err(code) => reply(StatusCode::BAD_REQUEST, &json!({ "error": code })),
        }
    };
    while shared.lock().rules.holds_answers {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    response
}

async fn revoke(Given(shared): Given<Shared>, headers: HeaderMap, body: String) -> StatusCode {
    let (mut state, form) = (shared.lock(), fields(&body));
    state.seen.revocations.push(form.clone());
    if state.rules.is_down {
        return StatusCode::SERVICE_UNAVAILABLE;
    } else if state.authenticate(&headers, &form).is_none() {
        return StatusCode::UNAUTHORIZED;
    }
    state.access_tokens.remove(&form["token"]);
    state.refresh_tokens.remove(&form["token"]);
    StatusCode::OK
}

impl State {
    fn mint(&mut self, kind: &str) -> String {
        let port = self.issuer.rsplit(':').next().unwrap_or_default();
        let secret = format!("{kind}-{port}-{:04}", self.seen.secrets.len());
        self.seen.secrets.push(secret.clone());
        secret
    }

    fn authenticate(&self, headers: &HeaderMap, form: &Fields) -> Option<String> {
        let method = match headers.contains_key(AUTHORIZATION) {
            true => "client_secret_basic",
            false if form.contains_key("client_secret") => "client_secret_post",
            false => "none",
        };
        if self.rules.auth_method.is_some_and(|only| only != method) {
            return None;
        }
        // The tests check the signature, since they have the key.
        if form.contains_key("client_assertion") {
            return form.get("client_id").cloned();
        }
        let (id, secret) = match headers.get(AUTHORIZATION) {
            None => (
                form.get("client_id")?.clone(),
                form.get("client_secret").cloned(),
            ),
            Some(basic) => {
                let pair = BASE64_STANDARD.decode(basic.as_bytes().strip_prefix(b"Basic ")?);
                let pair = String::from_utf8(pair.ok()?).ok()?;
                let (id, secret) = pair.split_once(':')?;
                (id.to_owned(), Some(secret.to_owned()))
            }
        };
        (self.clients.get(&id) == Some(&secret)).then_some(id)
    }

    fn exchange(&mut self, headers: &HeaderMap, form: &Fields) -> Result<Value, &'static str> {
        let kind = form["grant_type"].as_str();
        match kind {
            "refresh_token" => self.seen.refreshes.push(form.clone()),
            "client_credentials" => self.seen.service_logins.push(form.clone()),
            _ => {}
        }
        let client = self.authenticate(headers, form).ok_or("invalid_client")?;
        if kind == TOKEN_EXCHANGE {
            let assertion = json!({ "access_token": self.mint("assertion"), "issued_token_type": form["requested_token_type"] });
            return Ok(patched(assertion, &self.rules.token_fields));
        }
        let mut key = Value::Null;
        if self.rules.requires_dpop {
            let expected =
                json!({ "htm": "POST", "htu": format!("{}/token", self.issuer), "nonce": NONCE });
            key = self.check_proof(headers, &expected, None)?;
        }
        let refuses_on_refresh = kind == "refresh_token" && self.rules.refuses_resource_on_refresh;
        let wants_resource = !(self.rules.refuses_resource || refuses_on_refresh);
        let resource = self.rules.other_resource.as_ref().unwrap_or(&self.resource);
        if form.get("resource") != wants_resource.then_some(resource) {
            return Err("invalid_target");
        }
        let scope = match kind {
            "authorization_code" => self.redeem_code(&client, form),
            "refresh_token" => self.redeem_refresh_token(&client, &key, &form["refresh_token"]),
            JWT_BEARER if !form["assertion"].starts_with("assertion-") => None,
            _ => form.get("scope").cloned(),
        };
        let scope = scope.ok_or("invalid_grant")?;
        let granted = scope
            .split(' ')
            .filter(|it| !(self.rules.withholds_write && *it == "write"));
        let grant = Grant {
            client,
            scope: Vec::from_iter(granted).join(" "),
            key,
        };
        let access_token = self.mint("access");
        let mut tokens = json!({
            "access_token": access_token,
            "token_type": if grant.key.is_null() { "Bearer" } else { "DPoP" },
            "expires_in": self.rules.token_seconds.unwrap_or(3600),
            "scope": grant.scope,
        });
        if self.rules.quotes_numbers {
            tokens["expires_in"] = json!(tokens["expires_in"].to_string());
        }
        if kind == "authorization_code"
            || (kind == "refresh_token" && !self.rules.keeps_refresh_token)
        {
            let refresh_token = self.mint("refresh");
            tokens["refresh_token"] = json!(refresh_token);
            self.refresh_tokens.insert(refresh_token, grant.clone());
        }
        self.access_tokens.insert(access_token, grant);
        Ok(patched(tokens, &self.rules.token_fields))
    }

    fn redeem_code(&mut self, client: &str, form: &Fields) -> Option<String> {
        let login = self.codes.remove(&form["code"])?;
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]));
        let is_same = login["code_challenge"] == challenge
            && login["client_id"] == client
            && login["redirect_uri"] == form["redirect_uri"];
        is_same.then(|| login["scope"].clone())
    }

    fn redeem_refresh_token(&mut self, client: &str, key: &Value, token: &str) -> Option<String> {
        let Some(grant) = self.refresh_tokens.get(token).cloned() else {
            self.seen.replays += 1;
            self.access_tokens.clear();
            self.refresh_tokens.clear();
            return None;
        };
        if !self.rules.keeps_refresh_token {
            self.refresh_tokens.remove(token);
        }
        (grant.client == client && grant.key == *key).then_some(grant.scope)
    }
}
