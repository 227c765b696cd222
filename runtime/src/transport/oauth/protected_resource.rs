//! Finds what a server says about itself as a protected resource (RFC 9728).

use url::Url;

use super::challenge::Challenge;
use super::discovery::with_path;
use super::error::auth_error;
use super::issuer::without_slash;
use super::record::scope_list;
use super::requests::Requests;
use super::response::texts;
use crate::Error;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

/// It is empty for a server that publishes nothing.
#[derive(Default)]
pub(super) struct ProtectedResource {
    pub(super) id: Option<String>,
    pub(super) issuers: Vec<String>,
    /// Those in a challenge, or else those in the metadata.
    pub(super) scopes: Vec<String>,
    pub(super) requires_dpop: bool,
}

impl ProtectedResource {
    /// With `checks_id`, an identifier that is not the server's is refused: a token for it would
    /// be good at another server.
    pub(super) async fn find(
        requests: &Requests,
        challenge: &Challenge,
        checks_id: bool,
    ) -> Result<Self, Error> {
        let server = &requests.server;
        let is_ours =
            |found: &Self| !checks_id || found.id.as_ref().is_none_or(|id| identifies(id, server));
        let mut scopes = challenge.scopes.clone();
        let mut found = Self::at(requests, challenge.metadata_url.as_ref()).await?;
        if found.is_none() {
            // Some servers describe themselves only when they refuse a GET.
            let challenge = Challenge::new(&requests.get(server).await?.headers, server);
            found = Self::at(requests, challenge.metadata_url.as_ref()).await?;
            if scopes.is_empty() {
                scopes = challenge.scopes;
            }
        }
        if let Some(id) = found
            .as_ref()
            .filter(|it| !is_ours(it))
            .and_then(|it| it.id.as_ref())
        {
            return Err(auth_error(format!(
                "the server's metadata is for the resource `{id}`, which is not the server; if \
                 that is its identifier, set `resource` in `oauth` to it"
            )));
        }
        for place in well_known(server) {
            if found.is_none() {
                // This may be the metadata of another server on the same host.
                found = Self::at(requests, Some(&place)).await?.filter(is_ours);
            }
        }
        let mut found = found.unwrap_or_default();
        if !scopes.is_empty() {
            found.scopes = scopes;
        }
        Ok(found)
    }

    async fn at(requests: &Requests, url: Option<&Url>) -> Result<Option<Self>, Error> {
        let Some(url) = url else { return Ok(None) };
        let document = requests.document(url).await?;
        let issuers = ["authorization_server", "authorization_servers"].into_iter();
        // An identifier is compared as text, so only a relative one is rewritten.
        let absolute = |name: &str| match Url::parse(name) {
            Ok(_) => Some(name.to_owned()),
            Err(_) => url.join(name).ok().map(String::from),
        };
        let found = Self {
            id: texts(&document["resource"]).next().map(str::to_owned),
            issuers: issuers
                .flat_map(|field| texts(&document[field]))
                .filter_map(absolute)
                .collect(),
            scopes: texts(&document["scopes_supported"])
                .flat_map(scope_list)
                .collect(),
            requires_dpop: document["dpop_bound_access_tokens_required"] == true,
        };
        Ok((found.id.is_some() || !found.issuers.is_empty()).then_some(found))
    }
}

fn well_known(server: &Url) -> Vec<Url> {
    let path = without_slash(server.path());
    let mut paths = vec![
        format!("{WELL_KNOWN}{path}"),
        format!("{path}{WELL_KNOWN}"),
        WELL_KNOWN.to_owned(),
    ];
    paths.dedup();
    paths.iter().map(|path| with_path(server, path)).collect()
}

/// True if `id` is the server's address or one above it, with or without a trailing slash.
fn identifies(id: &str, server: &Url) -> bool {
    Url::parse(id).is_ok_and(|id| {
        let below = server.path().strip_prefix(without_slash(id.path()));
        id.origin() == server.origin()
            && id.fragment().is_none()
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    })
}
