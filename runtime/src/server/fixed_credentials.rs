//! The settings that look like a credential, which all end users of a server would share.

use mcp_bindgen_manifest::spec::{ServerSpec, Text};

use super::target::Target;
use crate::{Error, ErrorKind};

const TELLING_WORDS: &[&str] = &[
    "auth",
    "cookie",
    "credential",
    "key",
    "passw",
    "secret",
    "token",
    "_pat",
];

/// Fails if an end user would act with the program's secret, and the program has not said so.
pub(crate) fn refuse_sharing(target: &Target, spec: &ServerSpec) -> Result<(), Error> {
    let shared = fixed_credentials(target, spec).join(", ");
    if shared.is_empty() || spec.share_credentials() {
        return Ok(());
    }
    let message = format!(
        "all users of `for_user` would share {shared}; give each their own with \
         `Server::bearer_with` or a `Server` of their own, or set `share_credentials`"
    );
    Err(Error::new(ErrorKind::Config, message))
}

/// Each by its name, and never by its value.
fn fixed_credentials(target: &Target, spec: &ServerSpec) -> Vec<String> {
    let mut found = Vec::new();
    match target {
        Target::Command(_) => {
            let env = spec.env.iter().flatten();
            let env = env.filter(|(name, value)| is_credential(name, value, spec));
            found.extend(env.map(|(name, _)| format!("the variable `{name}`")));
            let in_args = spec.args.iter().flatten().any(|arg| {
                let text = arg.unexpanded();
                is_credential(if text.starts_with('-') { &text } else { "" }, arg, spec)
            });
            found.extend(in_args.then(|| "an argument".into()));
        }
        Target::Http(url) | Target::Sse(url) => {
            for (name, value) in spec.headers.iter().flatten() {
                let name = name.unexpanded();
                // A user's token replaces this one, and without a token it is refused.
                if is_credential(&name, value, spec) && !name.eq_ignore_ascii_case("authorization")
                {
                    found.push(format!("the header `{name}`"));
                }
            }
            found.extend(
                url.variables()
                    .iter()
                    .filter(|it| is_telling(it))
                    .map(|it| format!("`${{{it}}}` in the address")),
            );
            let url = url.unexpanded();
            let in_query = url.split_once('?').is_some_and(|(_, it)| is_telling(it));
            found.extend(in_query.then(|| "the address's query".into()));
            found.extend(spec.client_cert.iter().map(|_| "`client_cert`".into()));
        }
        _ => {}
    }
    found
}

/// True if the name says so, or the value has a variable that is not public, or is an address with a login.
fn is_credential(name: &str, value: &Text, spec: &ServerSpec) -> bool {
    let text = value.unexpanded();
    let is_from_variable = value.variables().iter().any(|it| !spec.is_public(it));
    let has_login = text
        .split_once("://")
        .is_some_and(|(_, rest)| rest.contains('@'));
    is_telling(name) || is_from_variable || has_login
}

fn is_telling(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace("path", "");
    TELLING_WORDS.iter().any(|word| name.contains(word))
}
