//! The settings that look like a credential, which all end users of a server would share.

use mcp_bindgen_manifest::spec::{ServerSpec, Text};

use super::target::Target;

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

/// Each by its name, and never by its value.
pub(crate) fn fixed_credentials(target: &Target, spec: &ServerSpec) -> Vec<String> {
    let mut found = Vec::new();
    match target {
        Target::Command(_) => {
            let env = spec.env.iter().flatten();
            let env = env.filter(|(name, value)| is_credential(name, value));
            found.extend(env.map(|(name, _)| format!("the variable `{name}`")));
            let in_args = spec.args.iter().flatten().any(|arg| {
                let text = arg.unexpanded();
                is_credential(if text.starts_with('-') { &text } else { "" }, arg)
            });
            found.extend(in_args.then(|| "an argument".into()));
        }
        Target::Http(url) | Target::Sse(url) => {
            for (name, value) in spec.headers.iter().flatten() {
                let name = name.unexpanded();
                // A user's token replaces this one, and without a token it is refused.
                if is_credential(&name, value) && !name.eq_ignore_ascii_case("authorization") {
                    found.push(format!("the header `{name}`"));
                }
            }
            let url = url.unexpanded();
            let in_query = url.split_once('?').is_some_and(|(_, it)| is_telling(it));
            found.extend(in_query.then(|| "the address's query".into()));
            found.extend(spec.client_cert.iter().map(|_| "`client_cert`".into()));
        }
        _ => {}
    }
    found
}

/// True if the name says so, or the value comes from a variable or is an address with a login.
fn is_credential(name: &str, value: &Text) -> bool {
    let text = value.unexpanded();
    let is_from_variable = !matches!(value, Text::Literal(_)) && text.contains("${");
    let has_login = text
        .split_once("://")
        .is_some_and(|(_, rest)| rest.contains('@'));
    is_telling(name) || is_from_variable || has_login
}

fn is_telling(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace("path", "");
    TELLING_WORDS.iter().any(|word| name.contains(word))
}
