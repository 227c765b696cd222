//! Reads the JWTs that a client signs.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::signature::{UnparsedPublicKey, VerificationAlgorithm};
use serde_json::Value;

/// A JWT in the compact form.
#[derive(Debug)]
pub struct Jwt {
    /// Its header.
    pub header: Value,
    /// Its claims.
    pub claims: Value,
    message: String,
    signature: Vec<u8>,
}

impl Jwt {
    /// Reads it, and checks nothing.
    pub fn parse(text: &str) -> Option<Self> {
        let (message, signature) = text.rsplit_once('.')?;
        let (header, claims) = message.split_once('.')?;
        let bytes = |part| BASE64_URL_SAFE_NO_PAD.decode(part).ok();
        let json = |part| serde_json::from_slice(&bytes(part)?).ok();
        Some(Self {
            header: json(header)?,
            claims: json(claims)?,
            message: message.to_owned(),
            signature: bytes(signature)?,
        })
    }

    /// Checks its signature.
    pub fn is_signed_by(&self, algorithm: &'static dyn VerificationAlgorithm, key: &[u8]) -> bool {
        let key = UnparsedPublicKey::new(algorithm, key);
        key.verify(self.message.as_bytes(), &self.signature).is_ok()
    }
}
