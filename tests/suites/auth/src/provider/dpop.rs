//! Checks DPoP proofs.

use axum::http::HeaderMap;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::signature::ECDSA_P256_SHA256_FIXED;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::State;
use crate::Jwt;

const INVALID: &str = "invalid_dpop_proof";

impl State {
    /// Gives the key of a new proof that has the `expected` claims, or else an error code.
    pub(super) fn check_proof(
        &mut self,
        headers: &HeaderMap,
        expected: &Value,
        access_token: Option<&str>,
    ) -> Result<Value, &'static str> {
        let proof = headers
            .get("dpop")
            .and_then(|it| Jwt::parse(it.to_str().ok()?));
        let proof = proof.ok_or(INVALID)?;
        let (key, claims) = (&proof.header["jwk"], &proof.claims);
        let coordinate = |name: &str| {
            let text = key[name].as_str().unwrap_or_default();
            BASE64_URL_SAFE_NO_PAD.decode(text).unwrap_or_default()
        };
        let point = [vec![4], coordinate("x"), coordinate("y")].concat();
        let hash = access_token.map(|it| BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(it)));
        let is_valid = proof.is_signed_by(&ECDSA_P256_SHA256_FIXED, &point)
            && proof.header["typ"] == "dpop+jwt"
            && ["htm", "htu"].iter().all(|it| claims[it] == expected[it])
            && claims["ath"] == json!(hash)
            && self.proofs.insert(claims["jti"].to_string());
        match is_valid {
            false => Err(INVALID),
            true if claims["nonce"] != expected["nonce"] => Err("use_dpop_nonce"),
            true => Ok(key.clone()),
        }
    }
}
