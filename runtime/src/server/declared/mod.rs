//! From the keys of `mcp_server!` to a [`Server`].

use std::path::Path;
use std::time::Duration;

use super::{Capability, ConfigEntry, Credential, Era, Expected, Server, Target, Text, Verify};

/// A server as it was declared.
#[derive(Default)]
#[allow(missing_debug_implementations, reason = "a value may be a secret")]
pub struct DeclaredServer<'a> {
    /// The server's name.
    pub name: &'a str,
    /// The connection keys, which the generator has checked, with their variables unexpanded.
    pub keys: &'a [(&'a str, &'a str)],
    /// A library's declaration with no address, which must not look at its user's config file.
    pub no_config: bool,
    /// Where the search for a config file starts.
    pub crate_dir: Option<&'a Path>,
    /// The manifest file, and the tools that are bound.
    pub expected: Option<(&'static [u8], &'static [&'static str])>,
}

impl DeclaredServer<'_> {
    /// The server that was declared. If a key is not known, using the server says so.
    ///
    /// A program announces only the capabilities that it has a handler for.
    pub fn server(&self) -> Server {
        self.server_for_command().capabilities([])
    }

    /// The same, announcing the `capabilities` of the declaration or its config entry.
    pub fn server_for_command(&self) -> Server {
        let mut server = Server::at(self.target()).name(self.name);
        for &(key, value) in self.keys {
            if apply(&mut server, key, value).is_none() {
                let remedy = "upgrade mcp-bindgen to the version that generated the bindings";
                let reason = format!("this version cannot use the declared `{key}`; {remedy}");
                return Server::at(Target::Unusable(reason)).name(self.name);
            }
        }
        #[cfg(feature = "oauth")]
        {
            let keys = self.keys.iter();
            let keys = keys.filter_map(|&(key, value)| Some((key.strip_prefix("oauth.")?, value)));
            server.endpoint.oauth = crate::OAuth::from_keys(keys);
        }
        let expected = |(manifest, bound)| Expected::declared(manifest, bound);
        server.options.expected = self.expected.map(expected);
        server
    }

    fn target(&self) -> Target {
        let text = |name| {
            let (_, value) = self.keys.iter().find(|(key, _)| *key == name)?;
            Some(Text::template(value))
        };
        let sse = self.keys.contains(&("transport", "sse"));
        match (text("url"), text("command")) {
            (Some(url), _) if sse => Target::Sse(url),
            (Some(url), _) => Target::Http(url),
            (None, Some(command)) => Target::Command(command),
            (None, None) if self.no_config => Target::Unusable(
                "its declaration gives no address; pass a `Server` to `Client::new`".into(),
            ),
            (None, None) => Target::Config(ConfigEntry {
                name: self.name.to_owned(),
                file: text("config"),
                crate_dir: self.crate_dir.map(Path::to_owned),
                sse,
            }),
        }
    }
}

/// Gives one key its meaning, or returns `None` if it has none.
fn apply(server: &mut Server, key: &str, value: &str) -> Option<()> {
    let (endpoint, options) = (&mut server.endpoint, &mut server.options);
    let (key, name) = key.split_once('.').unwrap_or((key, ""));
    let text = Text::template(value);
    match (key, value) {
        ("url" | "transport" | "command" | "config", _) => {}
        ("headers", _) => endpoint.headers.push((Text::template(name), text)),
        ("bearer", _) => endpoint.credential = Some(Credential::Token(text)),
        ("auth" | "oauth", _) => _ = endpoint.credential.get_or_insert(Credential::OAuth),
        ("ca_cert", _) => endpoint.network.ca_cert = Some(text),
        ("client_cert", _) => endpoint.network.client_cert = Some(text),
        ("client_key", _) => endpoint.network.client_key = Some(text),
        ("proxy", _) => endpoint.network.proxy = Some(text),
        ("args", _) => endpoint.args.push(text),
        ("env", _) => endpoint.env.push((name.to_owned(), text)),
        ("cwd", _) => endpoint.cwd = Some(text),
        ("inherit_env", _) => endpoint.inherit_env = value.parse().ok()?,
        ("era", "legacy") => options.era = Some(Era::Legacy),
        ("era", "modern") => options.era = Some(Era::Modern),
        ("roots", _) => options.roots.get_or_insert_default().push(text),
        ("capabilities", _) => (options.capabilities.get_or_insert_default()).push(match value {
            "elicitation" => Capability::Elicitation,
            "sampling" => Capability::Sampling,
            "roots" => Capability::Roots,
            _ => return None,
        }),
        ("reconnect", _) => options.reconnect = value.parse().ok()?,
        ("timeout", _) => {
            let timeout = Duration::try_from_secs_f64(value.parse().ok()?);
            options.timeout = Some(timeout.unwrap_or(Duration::MAX));
        }
        ("verify", "warn") => options.verify = Some(Verify::Warn),
        ("verify", "deny") => options.verify = Some(Verify::Deny),
        _ => return None,
    }
    Some(())
}
