//! Refuses values that could never work.

/// Says what is wrong with a piece of text, if anything is.
pub(super) type Check = fn(&str) -> Option<&'static str>;

/// Checks as much of an address as is known before its variables are. Never quotes it, since it
/// may hold a key.
pub(super) fn url(text: &str) -> Option<&'static str> {
    let (known, whole) = match text.split_once("${") {
        Some((known, _)) => (known, false),
        None => (text, true),
    };
    let known = known.to_ascii_lowercase();
    let schemes = ["https://", "http://"];
    let Some(rest) = schemes.iter().find_map(|scheme| known.strip_prefix(scheme)) else {
        let may_follow = !whole && schemes.iter().any(|scheme| scheme.starts_with(&known));
        return (!may_follow).then_some("must start with `https://` or `http://`");
    };
    if rest.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Some("holds white space; write a space as `%20`");
    }
    let authority = match rest.split_once(['/', '?', '#']) {
        Some((authority, _)) => authority,
        None if whole => rest,
        None => return None,
    };
    let address = authority.rsplit('@').next().unwrap_or_default();
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, port),
        _ => (address, ""),
    };
    let is_host = match host.strip_prefix('[').and_then(|h| h.strip_suffix(']')) {
        Some(literal) => literal.parse::<std::net::Ipv6Addr>().is_ok(),
        None => {
            !host.is_empty()
                && host
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-._".contains(c))
        }
    };
    if !is_host {
        return Some("has no valid host, as in `https://example.com/mcp`");
    }
    let is_port = port.is_empty() || port.parse::<u16>().is_ok();
    (!is_port).then_some("has a port that is not a number up to 65535")
}

/// Checks the scheme of a proxy's address, if it has one before its variables.
pub(super) fn proxy(text: &str) -> Option<&'static str> {
    let (scheme, _) = text.split("${").next()?.split_once("://")?;
    let is_known = ["http", "https", "socks5", "socks5h"].contains(&&*scheme.to_ascii_lowercase());
    (!is_known).then_some("must start with `http://`, `https://` or `socks5://`")
}

pub(super) fn parameter_name(name: &str) -> Option<&'static str> {
    name.is_empty().then_some("is not the name of a parameter")
}

pub(super) fn header_name(name: &str) -> Option<&'static str> {
    let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    let valid = name.contains("${") || (!name.is_empty() && name.chars().all(is_token));
    (!valid).then_some("is not a header name; use letters, digits and `-`")
}

pub(super) fn variable_name(name: &str) -> Option<&'static str> {
    let invalid = name.is_empty() || name.contains(['=', '\0']);
    invalid.then_some("is not the name of an environment variable")
}

#[cfg(test)]
mod tests {
    #[test]
    fn addresses_are_checked_as_far_as_they_are_known() {
        for good in [
            "${URL}",
            "http://[::1]:80/a",
            "http://[::1]",
            "http://localhost:${PORT}/mcp",
            "HTTPS://u:p@a.example?k=${K}",
        ] {
            assert_eq!(super::url(good), None, "{good}");
        }
        for bad in [
            "ftp://a",
            "a/${B}",
            "https://",
            "https:///mcp",
            "http://a b",
            "http://a:99999/${P}",
            "http://[::1/mcp",
        ] {
            assert!(super::url(bad).is_some(), "{bad}");
        }
    }
}
