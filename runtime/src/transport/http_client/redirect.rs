//! Which redirects are followed.

use http::header::LOCATION;
use http::{Method, Response, Uri};
use url::Url;

use crate::{Error, ErrorKind};

const MAX_REDIRECTS: usize = 10;

/// Where to send a request again, if its response is a redirect to follow after `earlier` others.
pub(super) fn target<B>(
    method: &Method,
    uri: &Uri,
    response: &Response<B>,
    earlier: usize,
) -> Result<Option<Uri>, Error> {
    let is_last = earlier + 1 == MAX_REDIRECTS;
    match response.status().as_u16() {
        307 | 308 if is_last => {
            let message = format!("the server redirected {MAX_REDIRECTS} times in a row");
            return Err(Error::new(ErrorKind::Protocol, message));
        }
        307 | 308 => {}
        // These would turn a POST into a GET. A site may also send every unknown address round its
        // login pages, which only means "not here".
        301..=303 if method == Method::GET && !is_last => {}
        _ => return Ok(None),
    }
    let location = response.headers().get(LOCATION);
    Ok(location.and_then(|it| same_origin(uri, &String::from_utf8_lossy(it.as_bytes()))))
}

/// Resolves a reference from the server, unless it would take our credentials elsewhere.
pub(crate) fn same_origin(base: &Uri, reference: &str) -> Option<Uri> {
    let base = Url::parse(&base.to_string()).ok()?;
    let mut url = base.join(reference).ok()?;
    // A server behind a proxy that ends TLS takes its own address for a plain one.
    if (base.scheme(), url.scheme()) == ("https", "http") {
        url.set_scheme("https").ok()?;
    }
    Uri::try_from(url.as_str())
        .ok()
        .filter(|_| url.origin() == base.origin())
}
