//! Which redirects are followed.

use bytes::Bytes;
use http::{Method, Request, Uri};
use http_body_util::Full;
use tower_http::follow_redirect::policy::{Action, Attempt, Policy};
use url::Url;

use crate::{Error, ErrorKind};

const MAX_REDIRECTS: usize = 10;

/// Follows a redirect within the origin. Only a 307 or 308 keeps a POST and its body.
#[derive(Clone, Default)]
pub(super) struct SameOrigin {
    count: usize,
    /// Where the last redirect led, which [`same_origin`] may have corrected.
    target: Option<Uri>,
}

impl Policy<Full<Bytes>, Error> for SameOrigin {
    fn redirect(&mut self, attempt: &Attempt<'_>) -> Result<Action, Error> {
        let keeps_request = matches!(attempt.status().as_u16(), 307 | 308);
        let is_get = attempt.previous_method() == Method::GET;
        self.count += 1;
        // A site may send every unknown address round its login pages, which only means "not here".
        if !keeps_request && (!is_get || self.count == MAX_REDIRECTS) {
            return Ok(Action::Stop);
        }
        if self.count == MAX_REDIRECTS {
            let message = format!("the server redirected {MAX_REDIRECTS} times in a row");
            return Err(Error::new(ErrorKind::Protocol, message));
        }
        let from = self.target.as_ref().unwrap_or(attempt.previous());
        self.target = same_origin(from, &attempt.location().to_string());
        Ok(self
            .target
            .as_ref()
            .map_or(Action::Stop, |_| Action::Follow))
    }

    fn on_request(&mut self, request: &mut Request<Full<Bytes>>) {
        if let Some(target) = &self.target {
            *request.uri_mut() = target.clone();
        }
    }

    fn clone_body(&self, body: &Full<Bytes>) -> Option<Full<Bytes>> {
        Some(body.clone())
    }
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
