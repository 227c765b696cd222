//! What an authorization server says about itself (RFC 8414).

use serde_json::Value;

/// It is read field by field, so that a malformed one that we do not need does no harm.
pub(super) struct Metadata {
    pub(super) fields: Value,
    /// The identifier, which for Entra's shared endpoints is not the template in the fields.
    pub(super) issuer: Option<String>,
    /// False if the server publishes nothing, and the endpoints are the defaults of 2025-03-26.
    pub(super) is_advertised: bool,
}

impl Metadata {
    pub(super) fn new(fields: Value) -> Self {
        let issuer = fields["issuer"].as_str().filter(|text| !text.is_empty());
        Self {
            issuer: issuer.map(str::to_owned),
            fields,
            is_advertised: true,
        }
    }

    pub(super) fn text(&self, field: &str) -> Option<&str> {
        self.fields[field].as_str().filter(|text| !text.is_empty())
    }

    /// Whether the list `field` has `item`, or `None` if there is no such list.
    pub(super) fn lists(&self, field: &str, item: &str) -> Option<bool> {
        Some(self.fields[field].as_array()?.contains(&item.into()))
    }
}
