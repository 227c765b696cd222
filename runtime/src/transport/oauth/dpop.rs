//! Proofs that a request comes from the holder of a login's key (DPoP, RFC 9449).

use std::sync::Mutex;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::{HeaderMap, HeaderValue};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use super::encoding::{base64url, sha256};
use super::error::auth_error;
use super::jws;
use crate::Error;
use crate::background::lock;
use crate::transport::http_client::HttpRequest;

/// A new P-256 key in PKCS #8, as base64url.
pub(super) fn generate_key() -> Result<String, Error> {
    let key = EcdsaKeyPair::generate_pkcs8(&ES256, &SystemRandom::new());
    key.map(base64url)
        .map_err(|_| auth_error("cannot generate a DPoP key"))
}

/// Signs the requests to one server, since each server has nonces of its own.
pub(super) struct Prover {
    key: Box<EcdsaKeyPair>,
    header: Value,
    nonce: Mutex<Option<String>>,
}

impl Prover {
    pub(super) fn new(private_key: &str) -> Result<Self, Error> {
        let pkcs8 = BASE64_URL_SAFE_NO_PAD
            .decode(private_key)
            .unwrap_or_default();
        let key = EcdsaKeyPair::from_pkcs8(&ES256, &pkcs8, &SystemRandom::new());
        let key = key.map_err(|_| {
            auth_error("the stored login's DPoP key is damaged; log in again").with_needs_login()
        })?;
        // An uncompressed point is a tag, and then both coordinates.
        let (x, y) = key.public_key().as_ref()[1..].split_at(32);
        let jwk = json!({ "kty": "EC", "crv": "P-256", "x": base64url(x), "y": base64url(y) });
        Ok(Self {
            header: json!({ "typ": "dpop+jwt", "alg": "ES256", "jwk": jwk }),
            key: Box::new(key),
            nonce: Mutex::default(),
        })
    }

    /// Adds the proof for one request, which carries `access_token` unless it asks for one.
    pub(super) fn add_proof(
        &self,
        request: &mut HttpRequest,
        access_token: Option<&str>,
    ) -> Result<(), Error> {
        let (method, address) = (request.method().as_str(), request.uri().to_string());
        let mut claims = json!({ "htm": method, "htu": address.split('?').next() });
        if let Some(token) = access_token {
            claims["ath"] = sha256(token).into();
        }
        if let Some(nonce) = lock(&self.nonce).as_deref() {
            claims["nonce"] = nonce.into();
        }
        let proof = jws::encode(&self.header, claims, |message| {
            let signature = self.key.sign(&SystemRandom::new(), message)?;
            Ok(signature.as_ref().to_vec())
        })?;
        let proof = HeaderValue::try_from(proof).expect("a JWT is ASCII");
        request.headers_mut().insert("dpop", proof);
        Ok(())
    }

    /// Keeps the nonce in a response's headers for later proofs. True if there is one.
    pub(super) fn note_nonce(&self, headers: &HeaderMap) -> bool {
        let nonce = headers.get("dpop-nonce").and_then(|it| it.to_str().ok());
        nonce
            .inspect(|it| *lock(&self.nonce) = Some((*it).to_owned()))
            .is_some()
    }
}
