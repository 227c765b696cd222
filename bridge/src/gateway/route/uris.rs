//! Which server a resource's URI leads to.
//!
//! A URI passes unchanged if it can mean only one server. Any other is given with its server's
//! address in front, so that every replica can route it.

use std::borrow::Cow;
use std::sync::Arc;

use mcp_bindgen::protocol::RpcError;
use mcp_bindgen::{Era, json};
use mcp_bindgen_manifest::Patterns;

use super::request::invalid;
use super::source::Source;
use super::view::View;
use super::{errors, schemas};

const QUALIFIED: &str = "gateway://";

/// Hosts show only resources of this scheme as an app.
const QUALIFIED_UI: &str = "ui://gateway/";

impl View {
    /// The URI by which clients know one of a server's.
    pub(crate) fn public_uri<'a>(&self, source: &Source, uri: &'a str) -> Cow<'a, str> {
        let mut owners = self.named_owners(uri);
        if owners.is_empty() {
            owners = self.sources_that(Source::has_resources);
        }
        match owners[..] {
            [owner] if std::ptr::eq(&**owner, source) && self.qualifier(uri).is_none() => {
                uri.into()
            }
            _ => qualified(source, uri).into(),
        }
    }

    /// The same for a URI in a result.
    pub(crate) fn public_link<'a>(&self, source: &Source, uri: &'a str) -> Cow<'a, str> {
        // A client may open these by itself.
        let is_on_the_web = uri.starts_with("https://") || uri.starts_with("http://");
        let is_served = source.listing.capabilities["resources"].is_object();
        let is_taken = |owner: &&Arc<Source>| !std::ptr::eq(&***owner, source);
        if !is_served || (is_on_the_web && !self.named_owners(uri).iter().any(is_taken)) {
            return uri.into();
        }
        self.public_uri(source, uri)
    }

    /// A template passes unchanged only if no other server has a URI that it could expand to.
    pub(crate) fn public_template(
        &self,
        source: &Source,
        template: &str,
        pattern: &Patterns,
    ) -> String {
        let overlaps = |other: &Source| {
            let templates = other.templates.iter().map(|(it, _)| it.uri_template());
            let mut uris = (other.uris.iter().chain(&other.ui_uris))
                .map(String::as_str)
                .chain(templates);
            other.has_template_for(template) || uris.any(|uri| pattern.matches(uri))
        };
        let others = self.sources_that(|other| !std::ptr::eq(other, source) && overlaps(other));
        match others.is_empty() && self.qualifier(template).is_none() {
            true => template.to_owned(),
            false => qualified(source, template),
        }
    }

    /// The server that the caller may read a URI from, and the URI as that server knows it.
    ///
    /// `is_linked` says whether a result of that server has given the caller the URI.
    pub(crate) fn route<'a>(
        &self,
        uri: &'a str,
        is_linked: impl Fn(&Source, &str) -> bool,
        era: Era,
    ) -> Result<(&Arc<Source>, &'a str), RpcError> {
        let (owners, own_uri) = if let Some((source, own_uri)) = self.qualifier(uri) {
            let is_allowed =
                source.has_resources() || source.names(own_uri) || is_linked(source, own_uri);
            (Vec::from_iter(is_allowed.then_some(source)), own_uri)
        } else {
            let mut owners = self.named_owners(uri);
            if owners.is_empty() {
                owners = self.sources_that(|source| is_linked(source, uri));
            }
            if let ([], [only]) = (&owners[..], &self.sources_that(Source::has_resources)[..]) {
                owners = vec![*only];
            }
            (owners, uri)
        };
        match owners[..] {
            [owner] if !schemas::is_schema(own_uri) => Ok((owner, own_uri)),
            [] | [_] => Err(unknown(uri, era)),
            _ => {
                let choices =
                    Vec::from_iter(owners.iter().map(|it| qualified(it, uri))).join(" or ");
                Err(invalid(format!(
                    "several servers have {uri:?}; ask for {choices}"
                )))
            }
        }
    }

    /// Whether the URI is a server's by more than that server being the only one so far.
    pub(crate) fn knows(&self, uri: &str, is_linked: impl Fn(&Source, &str) -> bool) -> bool {
        self.qualifier(uri)
            .is_some_and(|(source, _)| source.listing.era.is_some())
            || !self.named_owners(uri).is_empty()
            || self.sources.iter().any(|it| is_linked(it, uri))
    }

    /// The servers that list the URI, or else those that have a template for it.
    fn named_owners(&self, uri: &str) -> Vec<&Arc<Source>> {
        match self.sources_that(|source| source.names(uri)) {
            none if none.is_empty() => self.sources_that(|source| source.has_template_for(uri)),
            owners => owners,
        }
    }

    fn sources_that(&self, test: impl Fn(&Source) -> bool) -> Vec<&Arc<Source>> {
        self.sources.iter().filter(|source| test(source)).collect()
    }

    fn qualifier<'a>(&self, uri: &'a str) -> Option<(&Arc<Source>, &'a str)> {
        let rest = uri
            .strip_prefix(QUALIFIED)
            .or_else(|| uri.strip_prefix(QUALIFIED_UI))?;
        let (address, own_uri) = rest.split_once('/')?;
        Some((self.source(address)?, own_uri))
    }
}

fn qualified(source: &Source, uri: &str) -> String {
    let prefix = if uri.starts_with("ui://") {
        QUALIFIED_UI
    } else {
        QUALIFIED
    };
    format!("{prefix}{}/{uri}", source.address)
}

pub(crate) fn unknown(uri: &str, era: Era) -> RpcError {
    RpcError::new(
        errors::resource_not_found(era),
        format!("unknown resource {uri:?}"),
    )
    .with_data(json!({ "uri": uri }))
}
