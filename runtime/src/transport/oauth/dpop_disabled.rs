//! Stands in for DPoP when its feature is off, with an error that names the feature.

use http::HeaderMap;

use super::error::needs_feature;
use crate::Error;
use crate::transport::http_client::HttpRequest;

pub(super) enum Prover {}

pub(super) fn generate_key() -> Result<String, Error> {
    let what = "a server that takes only DPoP tokens";
    Err(needs_feature(what, "oauth-dpop"))
}

impl Prover {
    pub(super) fn new(_: &str) -> Result<Self, Error> {
        let what = "a login that is bound to a key";
        Err(needs_feature(what, "oauth-dpop"))
    }

    pub(super) fn add_proof(&self, _: &mut HttpRequest, _: Option<&str>) -> Result<(), Error> {
        match *self {}
    }

    pub(super) fn note_nonce(&self, _: &HeaderMap) -> bool {
        match *self {}
    }
}
