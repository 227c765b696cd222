//! Other hosts' ways to write a key that we have.

use mcp_bindgen_manifest::spec::folded;
use serde_json::{Map, Value};

use super::fields::Fields;
use super::place::Host;

pub(super) const URL_KEYS: &[&str] = &["httpUrl", "url", "serverUrl"];

/// Their key, and ours.
const RENAMED: &[(&str, &str)] = &[
    ("baseUrl", "url"),
    ("uri", "url"),
    ("executable", "command"),
    ("cmd", "command"),
    ("environment", "env"),
    ("envs", "env"),
    ("env_keys", "env_vars"),
    ("workingDirectory", "cwd"),
    ("bearer_token", "bearer"),
    ("bearerTokenEnv", "bearer_token_env_var"),
];

/// Keys beside the address, and their names in `oauth`.
const OF_OAUTH: &[(&str, &str)] = &[
    ("oauthClientId", "client_id"),
    ("oauthClientSecret", "client_secret"),
    ("oauthRedirectUrl", "redirect_uri"),
    ("oauthScope", "scopes"),
];

/// The host that an entry's keys give away, for a file whose name does not.
pub(super) fn host_of(json: &Map<String, Value>) -> Option<Host> {
    let fields = Fields(json);
    match fields.find(&["type"]) {
        Some((_, kind)) if kind == "local" || kind == "remote" => Some(Host::OpenCode),
        _ => fields.find(&["baseUrl"]).map(|_| Host::Mcporter),
    }
}

/// The entry with our keys added. Where it has both spellings, ours stays.
pub(super) fn normalised(mut json: Map<String, Value>) -> Map<String, Value> {
    // Some files put the type, the address and the headers inside `transport`.
    if let Some(Value::Object(transport)) = json.get("transport").cloned() {
        json.shift_remove("transport");
        json.extend(transport);
    }
    // Zed once had `command: { path, args, env }`.
    if let Some(Value::Object(mut command)) = json.get("command").cloned()
        && let Some(path) = command.shift_remove("path")
    {
        json.insert("command".into(), path);
        json.extend(command);
    }
    let find = |json: &Map<_, _>, key| Some(Fields(json).find(&[key])?.1.clone());
    // Beside an address of ours, another host's word for one may mean something else.
    let has_address = Fields(&json)
        .find(&["command", "url", "httpUrl", "serverUrl"])
        .is_some();
    for &(theirs, ours) in RENAMED {
        let is_taken =
            find(&json, ours).is_some() || (has_address && matches!(ours, "url" | "command"));
        if let Some(value) = find(&json, theirs).filter(|_| !is_taken) {
            json.retain(|key, _| folded(key) != folded(ours));
            json.insert(ours.into(), value);
        }
    }
    if let Some(headers) = json
        .get("requestOptions")
        .and_then(|it| it.get("headers"))
        .cloned()
    {
        json.entry("headers").or_insert(headers);
    }
    let oauth = OF_OAUTH.iter();
    let oauth = oauth.filter_map(|&(theirs, ours)| Some((ours.to_owned(), find(&json, theirs)?)));
    let oauth: Map<_, _> = oauth.collect();
    if !oauth.is_empty() && Fields(&json).object(&["auth"]).is_none() {
        json.entry("oauth").or_insert(oauth.into());
    }
    // A lone value stands for a list of one, and a root may be written as the protocol lists it.
    for key in ["roots", "capabilities"] {
        if let Some(value) = json.get_mut(key).filter(|it| !it.is_null()) {
            let items = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            let plain = |item: &Value| item.get("uri").or(item.get("path")).unwrap_or(item).clone();
            *value = items.iter().map(plain).collect();
        }
    }
    json
}

pub(super) fn has_address(json: &Map<String, Value>) -> bool {
    let json = normalised(json.clone());
    let address = Fields(&json)
        .find(URL_KEYS)
        .or(Fields(&json).find(&["command"]));
    address.is_some_and(|(_, value)| !value.is_object())
}

/// Tells a server from the other settings in a file with no wrapper.
pub(super) fn looks_like_server(json: &Map<String, Value>) -> bool {
    has_address(json) || Fields(json).find(&["type", "transport", "args"]).is_some()
}
