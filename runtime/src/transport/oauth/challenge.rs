//! What a server says, in `WWW-Authenticate`, about the token that it wants.

use http::HeaderMap;
use http::header::WWW_AUTHENTICATE;
use url::Url;

use super::record::{Login, scope_list};

#[derive(Clone, Default)]
pub(super) struct Challenge {
    pub(super) header: Option<String>,
    /// The token may be good, but its DPoP proof must have the server's nonce.
    pub(super) wants_nonce: bool,
    /// It offers the `DPoP` scheme, and not `Bearer`.
    pub(super) requires_dpop: bool,
    pub(super) metadata_url: Option<Url>,
    pub(super) scopes: Vec<String>,
    /// The scopes that the request needs, if a good token lacked them.
    pub(super) missing_scopes: Vec<String>,
}

impl Challenge {
    pub(super) fn new(headers: &HeaderMap, server: &Url) -> Self {
        let values = headers.get_all(WWW_AUTHENTICATE).iter();
        let values = values.map(|value| String::from_utf8_lossy(value.as_bytes()));
        Self::parse(&Vec::from_iter(values).join(", "), server)
    }

    /// The challenge that led to `login`, whose lack of scopes that login has made good.
    pub(super) fn of_login(login: &Login, server: &Url) -> Self {
        Self {
            missing_scopes: Vec::new(),
            ..Self::parse(login.challenge.as_deref().unwrap_or_default(), server)
        }
    }

    fn parse(header: &str, server: &Url) -> Self {
        let items = items(header);
        let values = |name: &'static str| {
            let named = items
                .iter()
                .filter(move |it| it.0.eq_ignore_ascii_case(name));
            named.map(|(_, value)| value.trim())
        };
        let offers = |scheme| values(scheme).next().is_some();
        let has_error = |code| values("error").any(|error| error == code);
        let scopes = scope_list(values("scope").next().unwrap_or_default());
        let mut addresses = values("resource_metadata").filter(|it| !it.is_empty());
        Self {
            header: Some(header.to_owned()).filter(|header| !header.is_empty()),
            wants_nonce: has_error("use_dpop_nonce"),
            requires_dpop: offers("DPoP") && !offers("Bearer"),
            metadata_url: addresses.find_map(|address| server.join(address).ok()),
            missing_scopes: match has_error("insufficient_scope") {
                true => scopes.clone(),
                false => Vec::new(),
            },
            scopes,
        }
    }
}

/// The parameters of a header, and its schemes, whose value is empty.
///
/// The parsers that follow RFC 9110 refuse what real servers send: an address with no quotes, and
/// parameters with no comma between them.
fn items(header: &str) -> Vec<(&str, String)> {
    let is_separator = |c: char| c == ',' || c == ';' || c.is_whitespace();
    let mut items = Vec::new();
    let mut rest = header.trim_start_matches(is_separator);
    while !rest.is_empty() {
        let end = rest.find(|c| c == '=' || is_separator(c));
        let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
        let (value, after) = match after.trim_start().strip_prefix('=').map(str::trim_start) {
            None => (String::new(), after),
            Some(text) if text.starts_with('"') => unquote(&text[1..]),
            Some(text) => {
                let (value, after) = text.split_at(text.find(is_separator).unwrap_or(text.len()));
                (value.to_owned(), after)
            }
        };
        items.push((name, value));
        rest = after.trim_start_matches(is_separator);
    }
    items
}

/// The text up to the closing quote, and what follows that.
fn unquote(text: &str) -> (String, &str) {
    let (mut value, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next().filter(|&c| c != '"') {
        value.extend(if c == '\\' { chars.next() } else { Some(c) });
    }
    (value, chars.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(header: &str) -> Challenge {
        Challenge::parse(header, &"https://mcp.example/mcp".parse().unwrap())
    }

    #[test]
    fn a_challenge_is_read_however_it_is_punctuated() {
        for header in [
            r#"Bearer resource_metadata="https://mcp.example/m?a=1", scope="read""#,
            r#"bearer Scope = "read" RESOURCE_METADATA=https://mcp.example/m?a=1"#,
            r#"Negotiate YQ==, Bearer scope=read;resource_metadata="/m?a=1"#,
            r#"Bearer error_description="no \"scope=é\", DPoP", xscope=a, scope=read, resource_metadata=/m?a=1"#,
        ] {
            let challenge = parse(header);
            let url = challenge.metadata_url.map(String::from);
            assert_eq!(
                url.as_deref(),
                Some("https://mcp.example/m?a=1"),
                "{header}"
            );
            assert_eq!(challenge.scopes, ["read"], "{header}");
            assert!(!challenge.requires_dpop && challenge.missing_scopes.is_empty());
        }
    }

    #[test]
    fn dpop_is_required_only_where_bearer_is_not_offered() {
        assert!(parse(r#"DPoP algs="ES256", error_description="not Bearer""#).requires_dpop);
        assert!(!parse(r#"DPoP algs="ES256", Bearer"#).requires_dpop);
        assert!(!parse("=,=\"\\").requires_dpop);
    }
}
