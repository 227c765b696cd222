//! From the keys of `mcp_server!` to a [`Server`].

use std::path::Path;
use std::time::Duration;

use super::{ConfigEntry, Credential, Expected, Server, Target, Text, Verify};

/// The connection keys of a declaration, with their variables unexpanded.
#[derive(Default)]
#[allow(missing_docs, reason = "each field is the key of the same name")]
#[allow(missing_debug_implementations, reason = "a value may be a secret")]
pub struct Declared<'a> {
    pub name: &'a str,
    pub url: Option<&'a str>,
    pub headers: &'a [(&'a str, &'a str)],
    pub bearer: Option<&'a str>,
    pub sse: bool,
    pub oauth: Option<&'a [(&'a str, &'a str)]>,
    pub command: Option<&'a str>,
    pub args: &'a [&'a str],
    pub env: &'a [(&'a str, &'a str)],
    pub cwd: Option<&'a str>,
    pub inherit_env: bool,
    pub config: Option<&'a str>,
    /// A library's declaration with no address, which must not look at its user's config file.
    pub no_config: bool,
    pub crate_dir: Option<&'a Path>,
    pub timeout: Option<Duration>,
    pub reconnect: Option<bool>,
    pub verify: Option<Verify>,
    /// The manifest file, and the tools that are bound.
    pub expected: Option<(&'static [u8], &'static [&'static str])>,
}

impl Declared<'_> {
    /// The server that was declared.
    pub fn server(&self) -> Server {
        let mut server = Server::at(self.target()).name(self.name);

        let endpoint = &mut server.endpoint;
        let header = |&(name, value)| (Text::template(name), Text::template(value));
        endpoint.headers = self.headers.iter().map(header).collect();
        let bearer = self.bearer.map(Text::template).map(Credential::Token);
        endpoint.credential = bearer.or(self.oauth.map(|_| Credential::OAuth));
        #[cfg(feature = "oauth")]
        if let Some(keys) = self.oauth {
            endpoint.oauth = crate::OAuth::from_keys(keys.iter().copied());
        }
        endpoint.args = self.args.iter().copied().map(Text::template).collect();
        let variable = |&(name, value): &(&str, _)| (name.to_owned(), Text::template(value));
        endpoint.env = self.env.iter().map(variable).collect();
        endpoint.cwd = self.cwd.map(Text::template);
        endpoint.inherit_env = self.inherit_env;

        let options = &mut server.options;
        options.timeout = self.timeout;
        options.reconnect = self.reconnect.unwrap_or(options.reconnect);
        options.verify = self.verify;
        options.expected = self
            .expected
            .map(|(manifest, bound)| Expected::Declared(manifest, bound));
        server
    }

    fn target(&self) -> Target {
        match (self.url, self.command) {
            (Some(url), _) if self.sse => Target::Sse(Text::template(url)),
            (Some(url), _) => Target::Http(Text::template(url)),
            (None, Some(command)) => Target::Command(Text::template(command)),
            (None, None) if self.no_config => Target::Unusable(
                "its declaration gives no address; pass a `Server` to `Client::new`".into(),
            ),
            (None, None) => Target::Config(ConfigEntry {
                name: self.name.to_owned(),
                file: self.config.map(Text::template),
                crate_dir: self.crate_dir.map(Path::to_owned),
                sse: self.sse,
            }),
        }
    }
}
