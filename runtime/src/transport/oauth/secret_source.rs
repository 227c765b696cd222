//! A key or a token that is fetched each time it is needed, since platforms rotate them.

use std::path::PathBuf;
use std::time::Duration;

use super::error::{auth_error, config_error};
use crate::error::chain;
use crate::server::oauth::IdentityCallback;
use crate::{Error, background};

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) enum SecretSource {
    Text(String),
    File(PathBuf),
    Callback(IdentityCallback),
}

impl SecretSource {
    /// `name` says in an error what was wanted, and `issuer` is who it is for.
    pub(super) async fn read(&self, name: &str, issuer: &str) -> Result<String, Error> {
        let text = background::within(TIMEOUT, self.fetch(issuer)).await;
        let text = text.unwrap_or_else(|| Err(auth_error(format!("it took over {TIMEOUT:?}"))));
        let text = text.map_err(|error| error.context(format!("cannot get {name}")))?;
        match text.trim() {
            "" => Err(config_error(format!("{name} is empty"))),
            text => Ok(text.to_owned()),
        }
    }

    async fn fetch(&self, issuer: &str) -> Result<String, Error> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::File(path) => {
                let file = path.clone();
                let read =
                    tokio::task::spawn_blocking(move || mcp_bindgen_manifest::read_text(file));
                let text = read.await.unwrap_or_else(|error| Err(error.into()));
                text.map_err(|error| config_error(format!("{}: {error}", path.display())))
            }
            Self::Callback(callback) => {
                let token = callback(issuer.to_owned()).await;
                token.map_err(|error| auth_error(chain(&*error)))
            }
        }
    }
}
