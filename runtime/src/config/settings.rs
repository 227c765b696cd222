//! The keys of an entry that a declaration has too, read by the one table of keys.

use mcp_bindgen_manifest::spec::Scope;
use serde_json::Value;

use super::fields::{Fault, Fields};
use super::place::{FilePlace, Host};
use crate::server::{ServerSpec, Source, Target};

/// Hosts write the first three in many ways, so they have readers of their own. An entry has no
/// manifest to `verify`.
const NOT_FROM_THE_TABLE: &[&str] = &["transport", "auth", "oauth", "verify"];

/// Other hosts use these names for other things, and that must not make an entry unusable.
const SHARED_NAMES: &[&str] = &[
    "capabilities",
    "cookies",
    "keep_alive",
    "proxy",
    "reconnect",
    "retries",
    "roots",
];

/// Codex's names for times, and ours.
const TIMES: &[(&str, &str)] = &[
    ("startup_timeout", "connect_timeout"),
    ("tool_timeout", "timeout"),
];

/// Keys that change what a server gets, and that only their host can act on.
const IGNORED: &[(&str, &str)] = &[
    (
        "headersHelper",
        "is not run; put its headers in `headers`, with `${VAR}` for a secret",
    ),
    (
        "authProviderType",
        "is ignored; give a token in `bearer`, or log in with `oauth`",
    ),
    (
        "sandboxEnabled",
        "is ignored, so the server runs in no sandbox",
    ),
    ("sandbox", "is ignored, so the server runs in no sandbox"),
];

pub(super) fn read(
    server: &str,
    fields: Fields<'_>,
    place: &FilePlace,
    target: &Target,
) -> Result<ServerSpec, Fault> {
    for (key, what) in IGNORED {
        let value = fields.find(&[key]);
        if value.is_some_and(|(_, it)| it != false && it != "dynamic_discovery") {
            tracing::warn!(server, "`{key}` {what}");
        }
    }
    let scope = match target {
        Target::Command(_) => Scope::Stdio,
        _ => Scope::Http,
    };
    let (mut spec, source) = (ServerSpec::default(), &place.source());
    for key in ServerSpec::KEYS {
        if ![scope, Scope::Any].contains(&key.scope) || NOT_FROM_THE_TABLE.contains(&key.name) {
            continue;
        }
        let is_time = key.name.ends_with("timeout");
        let time = is_time
            .then(|| counted_time(fields, key.name, place.host))
            .transpose()?
            .flatten();
        let counted = time.as_ref().map(|time| (key.name, time));
        let Some((spelling, value)) = counted.or(fields.find(&[key.name])) else {
            continue;
        };
        let is_number =
            |it: &Value| it.is_number() || it.as_str().is_some_and(|it| it.parse::<f64>().is_ok());
        match key.read(&mut spec, spelling, value, source) {
            Ok(()) => {}
            Err(_) if is_time && is_number(value) => tracing::warn!(
                server,
                "`{spelling}` is ignored, since hosts disagree on its unit; write one, as in \"30s\""
            ),
            Err(faults) if SHARED_NAMES.contains(&key.name) => {
                tracing::warn!(server, "{}, so it is ignored", faults[0]);
            }
            Err(faults) => return Err(faults[0].to_string()),
        }
    }
    Ok(spec)
}

/// Sets the key `name` as if the entry had it.
pub(super) fn set(
    spec: &mut ServerSpec,
    name: &str,
    value: &Value,
    source: &Source,
) -> Result<(), Fault> {
    let mut named = ServerSpec::KEYS.iter().filter(|key| key.name == name);
    let outcome = named.try_for_each(|key| key.read(spec, name, value, source));
    outcome.map_err(|faults| faults[0].to_string())
}

/// The time `key` with its unit, where the entry has a number and the unit is in the key's name or
/// follows from the host.
fn counted_time(fields: Fields<'_>, key: &str, host: Host) -> Result<Option<Value>, Fault> {
    let theirs = TIMES.iter().filter(|(_, ours)| *ours == key);
    let mut time = None;
    for name in theirs.map(|(theirs, _)| *theirs).chain([key]) {
        time = time.or(fields.duration(name)?);
    }
    if host == Host::Gemini && key == "timeout" {
        time = time.or(fields.duration_in(key, 0.001).unwrap_or_default());
    }
    Ok(time.map(|it| format!("{}s {}ns", it.as_secs(), it.subsec_nanos()).into()))
}
