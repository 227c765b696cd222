//! The keys of an HTTP entry that say how to authenticate.

use serde_json::Value;

use super::entry::Origin;
use super::fields::{Fault, Fields};
use crate::server::{Credential, Endpoint, Text};

pub(super) fn describe(
    fields: Fields<'_>,
    origin: &Origin,
    endpoint: &mut Endpoint,
) -> Result<(), Fault> {
    let section = fields.object(&["oauth", "auth"]);
    let switch = match (section, fields.find(&["oauth", "auth"])) {
        (Some(section), _) => Some(section.flag(&["enabled"])?.unwrap_or(true)),
        (None, Some((_, Value::Bool(is_on)))) => Some(*is_on),
        (None, Some((_, word))) if word == "oauth" => Some(true),
        (None, _) => None,
    };
    let from_variable = fields.text(&["bearer_token_env_var"])?;
    let inline = fields.text(&["bearer", "bearer_token"])?;
    let token = from_variable.as_deref().map(Text::variable);
    endpoint.credential = match (token.or(inline.map(|it| origin.text(&it))), switch) {
        (Some(token), _) => Some(Credential::Token(token)),
        (None, Some(true)) if !endpoint.has_authorization_header() => Some(Credential::OAuth),
        (None, Some(_)) => None,
        (None, None) => Some(Credential::OAuthIfOffered),
    };
    #[cfg(feature = "oauth")]
    {
        let keys = oauth_keys(fields, section)?;
        let keys: Vec<_> = keys
            .iter()
            .map(|(key, text)| (*key, origin.template(text)))
            .collect();
        endpoint.oauth = crate::OAuth::from_keys(keys.iter().map(|(key, text)| (*key, &**text)));
        // Clients that these files name were registered for Claude Code, which says `localhost`.
        endpoint.oauth.prefers_localhost = keys.iter().any(|(key, _)| *key == "callback_port");
    }
    Ok(())
}

/// The entry's OAuth settings, under the names that a declaration gives them.
#[cfg(feature = "oauth")]
fn oauth_keys(
    entry: Fields<'_>,
    section: Option<Fields<'_>>,
) -> Result<Vec<(&'static str, String)>, Fault> {
    let mut keys = Vec::new();
    // Codex has its scopes beside the section.
    for fields in [entry].into_iter().chain(section) {
        let scopes = &["scopes", "scope"];
        let scopes = match fields.list(scopes) {
            Ok(list) => list.map(|list| list.join(" ")),
            Err(_) => fields.text(scopes)?,
        };
        keys.extend(scopes.map(|scopes| ("scopes", scopes)));
    }
    let key = "oauth_resource";
    keys.extend(entry.text(&[key])?.map(|text| (key, text)));
    let Some(section) = section else {
        return Ok(keys);
    };
    for key in [
        "client_id",
        "client_secret",
        "client_metadata_url",
        "redirect_uri",
        "callback_port",
        "store",
        "auth_server_metadata_url",
        "authorization_url",
        "token_url",
    ] {
        keys.extend(section.text(&[key])?.map(|text| (key, text)));
    }
    let key = "resource_on_refresh";
    keys.extend(section.flag(&[key])?.map(|flag| (key, flag.to_string())));
    match section.text(&["grant", "grant_type"])? {
        Some(grant) if ["authorization_code", "client_credentials"].contains(&&*grant) => {
            keys.push(("grant", grant));
        }
        Some(_) => {
            return Err("`grant` must be `authorization_code` or `client_credentials`".into());
        }
        None => {}
    }
    Ok(keys)
}
