//! The OAuth settings, with their variables expanded, their defaults filled in, and checked.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mcp_bindgen_manifest::spec::{self, OAuthSpec};
use url::Url;

use super::client::{AuthMethod, Client, PrivateKey};
use super::error::{config_error, needs_feature};
use super::file_store::FileStore;
use super::record::scope_list;
use super::secret_source::SecretSource;
use crate::Error;
use crate::secrets::Secrets;
use crate::server::oauth::{Browser, LoginOptions, TokenStore};
use crate::server::{Expander, Server, Text};

/// What `params` cannot set, since a login's safety rests on it or it has a key of its own.
const RESERVED_PARAMS: &[&str] = &[
    "assertion",
    "client_id",
    "client_secret",
    "code_challenge",
    "code_challenge_method",
    "grant_type",
    "redirect_uri",
    "resource",
    "response_type",
    "scope",
    "state",
];

pub(super) struct Settings {
    pub(super) server_name: String,
    pub(super) client_name: String,
    /// The client that the user registered, or one with no id.
    pub(super) client: Client,
    pub(super) client_metadata_url: Option<String>,
    pub(super) issuer: Option<String>,
    pub(super) grant: Grant,
    pub(super) scopes: Vec<String>,
    pub(super) resource: Resource,
    pub(super) resource_on_refresh: bool,
    pub(super) params: Vec<(String, String)>,
    pub(super) dpop: Option<bool>,
    /// These three take the place of the addresses that the server would name.
    pub(super) metadata_url: Option<Url>,
    pub(super) authorization_url: Option<Url>,
    pub(super) token_url: Option<Url>,
    /// Port 0 stands for any.
    pub(super) redirect_uri: String,
    pub(super) has_own_redirect_uri: bool,
    pub(super) store: Arc<dyn TokenStore>,
    pub(super) interactive: Option<bool>,
    pub(super) browser: Option<Browser>,
    pub(super) login_timeout: Duration,
}

pub(super) enum Grant {
    AuthorizationCode,
    ClientCredentials,
    JwtBearer(Box<FederatedIdentity>),
}

/// A token from elsewhere that says who is logging in.
#[cfg_attr(not(feature = "oauth-federation"), allow(dead_code))]
pub(super) struct FederatedIdentity {
    pub(super) token: SecretSource,
    /// Where the token is exchanged for an assertion, unless it is one already.
    pub(super) provider: Option<(Url, Client)>,
}

/// The `resource` parameter of RFC 8707.
#[derive(PartialEq)]
pub(super) enum Resource {
    Discovered,
    Omitted,
    Given(String),
}

impl Settings {
    pub(super) fn new(server: &Server, secrets: &Secrets) -> Result<Self, Error> {
        let (spec, options) = (
            &server.spec.oauth.clone().unwrap_or_default(),
            &server.options.login,
        );
        let keys = Keys {
            spec,
            options,
            expander: server.expander(secrets),
            secrets,
        };
        let client = keys.client()?;
        let store = match &options.store {
            Some(store) => Arc::clone(store),
            None => Arc::new(FileStore::new(keys.path(&spec.store)?)),
        };
        if spec.dpop == Some(true) && !cfg!(feature = "oauth-dpop") {
            return Err(needs_feature("`dpop`", "oauth-dpop"));
        }
        Ok(Self {
            server_name: server.name.clone(),
            client_name: server.options.client_info().0,
            grant: keys.grant(&client)?,
            client,
            client_metadata_url: keys.text(&spec.client_metadata_url)?,
            issuer: keys
                .url("issuer", &spec.issuer)?
                .and(keys.text(&spec.issuer)?),
            scopes: scope_list(&keys.text(&spec.scopes)?.unwrap_or_default()),
            resource: keys.resource()?,
            resource_on_refresh: spec.resource_on_refresh(),
            params: keys.params()?,
            dpop: spec.dpop,
            metadata_url: keys.url("auth_server_metadata_url", &spec.auth_server_metadata_url)?,
            authorization_url: keys.url("authorization_url", &spec.authorization_url)?,
            token_url: keys.url("token_url", &spec.token_url)?,
            redirect_uri: keys.redirect_uri()?,
            has_own_redirect_uri: keys.text(&spec.redirect_uri)?.is_some(),
            store,
            interactive: spec.interactive,
            browser: options.browser.clone(),
            login_timeout: spec.login_timeout(),
        })
    }

    /// The id of the client, if the user has registered one.
    pub(super) fn client_id(&self) -> Option<&str> {
        Some(&*self.client.id).filter(|id| !id.is_empty())
    }

    /// True if the grant needs no browser, and so has no login to store.
    pub(super) fn is_service(&self) -> bool {
        !matches!(self.grant, Grant::AuthorizationCode)
    }

    /// True if the user, and not the server, says where the client's credentials go.
    pub(super) fn pins_issuer(&self) -> bool {
        self.issuer.is_some() || self.metadata_url.is_some() || self.token_url.is_some()
    }

    /// The addresses that the user has given.
    pub(super) fn addresses(&self) -> Vec<Url> {
        let given = [&self.metadata_url, &self.authorization_url, &self.token_url];
        let mut addresses = Vec::from_iter(given.into_iter().flatten().cloned());
        addresses.extend(self.issuer.as_ref().and_then(|it| it.parse().ok()));
        if let Grant::JwtBearer(identity) = &self.grant {
            addresses.extend(identity.provider.iter().map(|(issuer, _)| issuer.clone()));
        }
        addresses
    }
}

/// Reads the keys of `oauth`. An error names the key, and never its value.
struct Keys<'a> {
    spec: &'a OAuthSpec,
    options: &'a LoginOptions,
    expander: Expander<'a>,
    secrets: &'a Secrets,
}

impl Keys<'_> {
    fn text(&self, value: &Option<Text>) -> Result<Option<String>, Error> {
        let text = value.as_ref().map(|text| self.expander.string(text));
        let text = text.transpose()?.map(|text| text.trim().to_owned());
        Ok(text.filter(|text| !text.is_empty()))
    }

    fn secret(&self, value: &Option<Text>) -> Result<Option<String>, Error> {
        Ok(self.text(value)?.inspect(|it| self.secrets.add_suspect(it)))
    }

    fn path(&self, value: &Option<Text>) -> Result<Option<PathBuf>, Error> {
        let path = value.as_ref().map(|text| self.expander.os_string(text));
        Ok(path.transpose()?.map(PathBuf::from))
    }

    fn parsed<T>(
        &self,
        key: &str,
        value: &Option<Text>,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let invalid = || config_error(format!("`{key}` must be {expected}"));
        let text = self.text(value)?;
        text.map(|text| parse(&text).ok_or_else(invalid))
            .transpose()
    }

    fn url(&self, key: &str, value: &Option<Text>) -> Result<Option<Url>, Error> {
        let url = self.text(value)?.map(|text| Url::parse(&text)).transpose();
        url.map_err(|error| config_error(format!("`{key}` is not a URL: {error}")))
    }

    /// The value of `key`, or the file that `key_file` names.
    fn source(
        &self,
        key: &str,
        value: &Option<Text>,
        file: &Option<Text>,
    ) -> Result<Option<SecretSource>, Error> {
        match (self.secret(value)?, self.path(file)?) {
            (Some(_), Some(_)) => Err(config_error(format!(
                "give `{key}` or `{key}_file`, not both"
            ))),
            (text, file) => Ok(text
                .map(SecretSource::Text)
                .or(file.map(SecretSource::File))),
        }
    }

    fn client(&self) -> Result<Client, Error> {
        let (key_id, algorithm) = (
            self.text(&self.spec.key_id)?,
            self.text(&self.spec.signing_algorithm)?,
        );
        let client = Client {
            id: self.text(&self.spec.client_id)?.unwrap_or_default(),
            secret: self.secret(&self.spec.client_secret)?,
            private_key: self
                .source(
                    "private_key",
                    &self.spec.private_key,
                    &self.spec.private_key_file,
                )?
                .map(|pem| PrivateKey {
                    pem,
                    id: key_id,
                    algorithm,
                }),
            auth_method: self.parsed(
                "token_endpoint_auth_method",
                &self.spec.token_endpoint_auth_method,
                "`client_secret_basic`, `client_secret_post` or `none`",
                AuthMethod::named,
            )?,
        };
        let invalid = |message: &str| Err(config_error(message));
        match (&client.secret, &client.private_key) {
            (Some(_), Some(_)) => invalid("give a `client_secret` or a `private_key`, not both"),
            (Some(_), _) if client.id.is_empty() => {
                invalid("a `client_secret` needs a `client_id`")
            }
            (_, Some(_)) if client.id.is_empty() => invalid("a `private_key` needs a `client_id`"),
            (_, Some(_)) if !cfg!(feature = "oauth-jwt") => {
                Err(needs_feature("`private_key`", "oauth-jwt"))
            }
            _ => Ok(client),
        }
    }

    fn grant(&self, client: &Client) -> Result<Grant, Error> {
        let spec = self.spec;
        let implied = if spec.idp_issuer.is_some() || spec.id_token.is_some() {
            spec::Grant::TokenExchange
        } else if spec.assertion.is_some() || spec.assertion_file.is_some() {
            spec::Grant::JwtBearer
        } else {
            spec::Grant::AuthorizationCode
        };
        let is_exchange = match spec.grant.unwrap_or(implied) {
            spec::Grant::AuthorizationCode => return Ok(Grant::AuthorizationCode),
            spec::Grant::ClientCredentials if client.is_confidential() => {
                return Ok(Grant::ClientCredentials);
            }
            spec::Grant::ClientCredentials => {
                let message =
                    "client credentials need a `client_id` and a `client_secret` or `private_key`";
                return Err(config_error(message));
            }
            spec::Grant::JwtBearer => false,
            spec::Grant::TokenExchange => true,
        };
        let grant = if is_exchange {
            "the grant `token_exchange`"
        } else {
            "the grant `jwt_bearer`"
        };
        if !cfg!(feature = "oauth-federation") {
            return Err(needs_feature(grant, "oauth-federation"));
        }
        let missing = |what: &str| config_error(format!("{grant} needs {what}"));
        let provider = || {
            let issuer = self
                .url("idp_issuer", &self.spec.idp_issuer)?
                .ok_or_else(|| missing("an `idp_issuer`"))?;
            let client = Client {
                id: self
                    .text(&self.spec.idp_client_id)?
                    .ok_or_else(|| missing("an `idp_client_id`"))?,
                secret: self.secret(&self.spec.idp_client_secret)?,
                ..Client::default()
            };
            Ok::<_, Error>((issuer, client))
        };
        let provider = is_exchange.then(provider).transpose()?;
        let token = match self.options.identity.clone() {
            Some(callback) => SecretSource::Callback(callback),
            None if is_exchange => SecretSource::Text(
                self.secret(&self.spec.id_token)?
                    .ok_or_else(|| missing("an `id_token`"))?,
            ),
            None => (self.source("assertion", &self.spec.assertion, &self.spec.assertion_file)?)
                .ok_or_else(|| missing("an `assertion` or an `assertion_file`"))?,
        };
        Ok(Grant::JwtBearer(Box::new(FederatedIdentity {
            token,
            provider,
        })))
    }

    fn resource(&self) -> Result<Resource, Error> {
        Ok(match self.text(&self.spec.resource)? {
            Some(text) if text.eq_ignore_ascii_case("false") => Resource::Omitted,
            Some(text) if !text.eq_ignore_ascii_case("true") => Resource::Given(text),
            _ => Resource::Discovered,
        })
    }

    fn params(&self) -> Result<Vec<(String, String)>, Error> {
        let mut params = BTreeMap::new();
        for (name, value) in self.spec.params.iter().flatten() {
            if RESERVED_PARAMS.contains(&name.as_str()) {
                return Err(config_error(format!(
                    "`params` cannot set `{name}`: the login sets that itself, from the other keys of `oauth`"
                )));
            }
            params.insert(name.clone(), self.expander.string(value)?);
        }
        Ok(Vec::from_iter(params))
    }

    fn redirect_uri(&self) -> Result<String, Error> {
        let port = self.parsed(
            "callback_port",
            &self.spec.callback_port,
            "a number up to 65535",
            |it| it.parse::<u16>().ok(),
        )?;
        let (Some(mut url), Some(given)) = (
            self.url("redirect_uri", &self.spec.redirect_uri)?,
            self.text(&self.spec.redirect_uri)?,
        ) else {
            return Ok(format!("http://127.0.0.1:{}/callback", port.unwrap_or(0)));
        };
        // Providers compare it as text, so it is rewritten only if it must be.
        let is_moved = port.is_some() && port != url.port() && url.set_port(port).is_ok();
        Ok(if is_moved { url.into() } else { given })
    }
}
