//! Other hosts' keys for an entry with a URL: its headers, and how it authenticates.

use serde_json::Value;

use super::fields::{Fault, Fields};
use super::settings;
use crate::server::{Credential, Server, Source, Text};

pub(super) fn describe(
    fields: Fields<'_>,
    source: &Source,
    server: &mut Server,
) -> Result<(), Fault> {
    let headers = server.spec.headers.get_or_insert_default();
    for (name, value) in fields.pairs(&["http_headers"])? {
        headers.push((source.text(&name), source.text(&value)));
    }
    for (name, variable) in fields.pairs(&["env_http_headers"])? {
        // Codex leaves the header out where its variable is unset or blank.
        let value = server.variables.value(&variable).unwrap_or_default();
        if !value.as_encoded_bytes().trim_ascii().is_empty() {
            headers.push((source.text(&name), Text::variable(&variable)));
        }
    }
    if let Some(variable) = fields.text(&["bearer_token_env_var"])? {
        server.spec.bearer = Some(Text::variable(&variable));
    }

    let section = fields.object(&["oauth", "auth"]);
    let switch = match (section, fields.find(&["oauth", "auth"])) {
        (Some(section), _) => Some(section.flag(&["enabled"])?.unwrap_or(true)),
        (None, Some((_, Value::Bool(is_on)))) => Some(*is_on),
        (None, Some((_, word))) if word == "oauth" => Some(true),
        (None, _) => None,
    };
    server.credential = match (server.spec.bearer.clone(), switch) {
        (Some(token), _) => Some(Credential::Token(token)),
        (None, Some(true)) if !server.has_header("authorization") => Some(Credential::OAuth),
        (None, Some(_)) => None,
        (None, None) => Some(Credential::OAuthIfOffered),
    };
    settings::set(
        &mut server.spec,
        "oauth",
        &oauth_keys(fields, section),
        source,
    )?;
    // A client with a port was registered for Claude Code, whose redirect says `localhost`.
    for oauth in server
        .spec
        .oauth
        .iter_mut()
        .filter(|it| it.callback_port.is_some())
    {
        (oauth.redirect_uri).get_or_insert_with(|| Text::literal("http://localhost:0/callback"));
    }
    Ok(())
}

/// The section under our names. Later keys win, and Codex has some beside the section.
fn oauth_keys(entry: Fields<'_>, section: Option<Fields<'_>>) -> Value {
    let theirs = [
        (Some(entry), "scope", "scopes"),
        (Some(entry), "scopes", "scopes"),
        (Some(entry), "oauth_resource", "resource"),
        (section, "scope", "scopes"),
        (section, "grant_type", "grant"),
    ];
    let renamed = theirs.into_iter().filter_map(|(fields, theirs, ours)| {
        Some((ours.to_owned(), fields?.find(&[theirs])?.1.clone()))
    });
    Value::from_iter(renamed.chain(section.into_iter().flat_map(|it| it.0.clone())))
}
