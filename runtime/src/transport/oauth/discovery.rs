//! Finds the metadata of an authorization server (RFC 8414, and OpenID Connect Discovery).

use serde_json::json;
use url::Url;

use super::error::auth_error;
use super::issuer::{is_tenant_of, same_issuer, without_slash};
use super::metadata::Metadata;
use super::requests::Requests;
use crate::Error;

const OAUTH: &str = "/.well-known/oauth-authorization-server";
const OPENID: &str = "/.well-known/openid-configuration";

const ADVICE: &str = "if you trust the provider, set `auth_server_metadata_url` in `oauth` to the address of its metadata";

/// Of the issuers that a server has `named`, the `preferred` one, or else the first that answers.
pub(super) async fn one_of(
    requests: &Requests,
    named: &[String],
    preferred: Option<&str>,
) -> Result<Metadata, Error> {
    let is_preferred =
        |name: &&String| preferred.is_some_and(|it| same_issuer(it, &identifier(name)));
    if let Some(name) = named.iter().find(is_preferred) {
        return named_by(requests, name).await;
    }
    let mut failure = None;
    for name in named {
        match named_by(requests, name).await {
            Ok(issuer) => return Ok(issuer),
            Err(error) => _ = failure.get_or_insert(error),
        }
    }
    Err(failure.unwrap_or_else(|| auth_error("the server names no authorization server")))
}

/// The issuer of this identifier, or of this well-known address.
pub(super) async fn named_by(requests: &Requests, name: &str) -> Result<Metadata, Error> {
    let url = Url::parse(name);
    let url =
        url.map_err(|error| auth_error(format!("the issuer `{name}` is not a URL: {error}")))?;
    let id = identifier(name);
    let places = if id == name {
        well_known(&url)
    } else {
        vec![url]
    };
    let issuer = first_at(requests, &places, &[&id]).await?;
    issuer.ok_or_else(|| auth_error(format!("{id} publishes no metadata; {ADVICE}")))
}

/// The issuer of a server that names none, and so is its own, as in revision 2025-03-26.
pub(super) async fn of_server(requests: &Requests) -> Result<Metadata, Error> {
    let server = &requests.server;
    let origin = server.origin().ascii_serialization();
    let issuer = first_at(requests, &well_known(server), &[&origin, server.as_str()]).await?;
    Ok(issuer.unwrap_or_else(|| Metadata {
        fields: json!({
            "authorization_endpoint": format!("{origin}/authorize"),
            "token_endpoint": format!("{origin}/token"),
            "registration_endpoint": format!("{origin}/register"),
        }),
        issuer: None,
        is_advertised: false,
    }))
}

/// The metadata at an address that the user has given, and so vouches for.
pub(super) async fn at_url(requests: &Requests, url: &Url) -> Result<Metadata, Error> {
    let answer = requests.get(url).await?;
    if !answer.is_success() || answer.text("token_endpoint").is_none() {
        return Err(answer
            .error()
            .context("`auth_server_metadata_url` gave no usable metadata"));
    }
    Ok(Metadata::new(answer.fields))
}

/// The first metadata in `places` that claims to be from one of the `expected` issuers.
///
/// Any other would let its publisher collect the credentials of the issuer that it claims to be.
async fn first_at(
    requests: &Requests,
    places: &[Url],
    expected: &[&str],
) -> Result<Option<Metadata>, Error> {
    let mut impostor = None;
    for place in places {
        let mut metadata = Metadata::new(requests.document(place).await?);
        if metadata.text("token_endpoint").is_none() {
            continue;
        }
        let claimed = metadata.issuer.clone().unwrap_or_default();
        if expected.iter().any(|id| same_issuer(&claimed, id)) {
            return Ok(Some(metadata));
        }
        if let Some(id) = expected.iter().find(|id| is_tenant_of(&claimed, id)) {
            metadata.issuer = Some((*id).to_owned());
            return Ok(Some(metadata));
        }
        impostor.get_or_insert(claimed);
    }
    impostor.map_or(Ok(None), |claimed| {
        let fault = match claimed.as_str() {
            "" => "names no issuer".to_owned(),
            claimed => format!("gives its issuer as `{claimed}`"),
        };
        let expected = expected[0];
        Err(auth_error(format!(
            "the metadata of {expected} {fault}; {ADVICE}"
        )))
    })
}

/// Some servers name an issuer by the address of its metadata.
///
/// Only an address that is that issuer's own counts. Taking the well-known part out of any other
/// could join what is left into the name of an issuer on another host.
fn identifier(name: &str) -> String {
    let address = Url::parse(without_slash(name)).ok();
    let publishes_there = |id: &String| {
        let places = Url::parse(id).map(|id| well_known(&id)).unwrap_or_default();
        address.as_ref().is_some_and(|it| places.contains(it))
    };
    let mut ids = [OAUTH, OPENID]
        .into_iter()
        .map(|it| name.replacen(it, "", 1));
    ids.find(publishes_there).unwrap_or_else(|| name.to_owned())
}

/// Where an issuer's metadata can be: in the specification's places, and then in two common ones.
fn well_known(issuer: &Url) -> Vec<Url> {
    let path = without_slash(issuer.path());
    let mut paths = vec![format!("{OAUTH}{path}"), format!("{OPENID}{path}")];
    if !path.is_empty() {
        paths.extend([OPENID, OAUTH].map(|suffix| format!("{path}{suffix}")));
        paths.push(OAUTH.to_owned());
    }
    paths.iter().map(|path| with_path(issuer, path)).collect()
}

pub(super) fn with_path(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(path);
    url.set_query(None);
    url
}

/// These judge addresses as values; nothing is resolved or contacted.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_of_metadata_stands_only_for_the_issuer_that_publishes_there() {
        for part in [OAUTH, OPENID] {
            for (name, id) in [
                (format!("https://id.test{part}"), "https://id.test"),
                (
                    format!("https://id.test{part}/acme"),
                    "https://id.test/acme",
                ),
                (
                    format!("https://id.test/acme{part}"),
                    "https://id.test/acme",
                ),
            ] {
                assert_eq!(identifier(&name), id);
            }
            for name in [
                format!("https://id.test{part}.example"),
                format!("https://id.test:84{part}43"),
                format!("https://id.test/ac{part}me"),
                format!("https://id.test/acme{part}/admin"),
            ] {
                assert_eq!(identifier(&name), name);
            }
        }
    }
}
