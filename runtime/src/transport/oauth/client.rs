//! An OAuth client, and the ways in which it can prove who it is.

use serde::{Deserialize, Serialize};

use super::metadata::Metadata;
use super::secret_source::SecretSource;

#[derive(Clone, Default)]
pub(super) struct Client {
    /// Empty for a workload that is known by its assertion alone.
    pub(super) id: String,
    pub(super) secret: Option<String>,
    pub(super) private_key: Option<PrivateKey>,
    /// What the user, the registration or an earlier request has shown to be right.
    pub(super) auth_method: Option<AuthMethod>,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "oauth-jwt"), allow(dead_code))]
pub(super) struct PrivateKey {
    pub(super) pem: SecretSource,
    pub(super) id: Option<String>,
    pub(super) algorithm: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AuthMethod {
    None,
    ClientSecretBasic,
    ClientSecretPost,
    /// An assertion whose audience is the issuer, as the specification says.
    PrivateKeyJwt,
    /// An assertion whose audience is the endpoint that gets it, as Okta requires.
    PrivateKeyJwtForEndpoint,
}

impl AuthMethod {
    /// One of the methods for a client that has no private key, by its registered name.
    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "none" => Some(Self::None),
            "client_secret_basic" => Some(Self::ClientSecretBasic),
            "client_secret_post" => Some(Self::ClientSecretPost),
            _ => None,
        }
    }
}

impl Client {
    /// One that has no credential.
    pub(super) fn public(id: &str) -> Self {
        let id = id.to_owned();
        Self {
            id,
            ..Self::default()
        }
    }

    pub(super) fn is_confidential(&self) -> bool {
        self.secret.is_some() || self.private_key.is_some()
    }

    /// The methods to try, in order: many providers take only one, and do not say which.
    ///
    /// `usual` comes first where the metadata allows both ways to send a secret.
    pub(super) fn auth_methods(&self, metadata: &Metadata, usual: AuthMethod) -> Vec<AuthMethod> {
        use AuthMethod::{ClientSecretBasic, ClientSecretPost};

        let listed = |name| metadata.lists("token_endpoint_auth_methods_supported", name);
        let mut methods = match (listed("client_secret_basic"), listed("client_secret_post")) {
            _ if self.private_key.is_some() => {
                vec![
                    AuthMethod::PrivateKeyJwt,
                    AuthMethod::PrivateKeyJwtForEndpoint,
                ]
            }
            _ if self.secret.is_none() => return vec![AuthMethod::None],
            (Some(true), Some(false)) => vec![ClientSecretBasic],
            (Some(false), Some(true)) => vec![ClientSecretPost],
            _ if usual == ClientSecretPost => vec![ClientSecretPost, ClientSecretBasic],
            _ => vec![ClientSecretBasic, ClientSecretPost],
        };
        match self.auth_method {
            _ if self.private_key.is_some() => {
                methods.sort_by_key(|method| Some(*method) != self.auth_method);
            }
            // Some registrations echo the `none` that we asked for, and then want their secret.
            Some(AuthMethod::None) => methods.insert(0, AuthMethod::None),
            Some(method @ (ClientSecretBasic | ClientSecretPost)) => methods = vec![method],
            _ => {}
        }
        methods
    }
}
