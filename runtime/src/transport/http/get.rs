//! Requests to a server outside any session.

use std::sync::Arc;

use http::{HeaderMap, Method};
use tokio::task::JoinSet;

use super::requester::Requester;
use crate::server::Target;
use crate::transport::TransportContext;
use crate::transport::http_client::{body, request};
use crate::{Error, ErrorKind, Server, background};

/// The body of a plain GET of the server's address.
pub(crate) async fn get(requester: Requester) -> Result<Vec<u8>, Error> {
    let request = request(Method::GET, &requester.uri, HeaderMap::new(), Vec::new());
    let getting =
        async { body::whole(requester.send(request, false, None).await?, requester.limit).await };
    let timeout = requester.context.server().spec.timeout();
    let late = || Error::new(ErrorKind::Timeout, format!("timed out after {timeout:?}"));
    (requester.context.within(timeout, getting).await).ok_or_else(late)?
}

/// Runs `work` where connections live, for as long as the caller waits for it.
///
/// `if_no_url` is the error for a server of another kind. Box it in a function that is not async:
/// the crate that awaits it would otherwise compile the HTTP client and OAuth again.
pub(crate) async fn outside_session<T: Send + 'static, F>(
    server: &Server,
    if_no_url: &'static str,
    work: impl FnOnce(Requester) -> F + Send + 'static,
) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>> + Send,
{
    let named = |error: Error| error.with_server(&server.name).with_may_have_run(false);
    let resolved = Arc::new(server.resolved().map_err(named)?);
    let context = Arc::new(TransportContext::new(resolved, Arc::default(), None));
    let task = async move {
        let requester = match &context.server().target {
            Target::Http(url) | Target::Sse(url) => Requester::new(url, &context)?,
            Target::Unusable(reason) => return Err(Error::new(ErrorKind::Config, reason)),
            _ => return Err(Error::new(ErrorKind::Config, if_no_url)),
        };
        (work(requester).await).map_err(|error| error.masked(&context.secrets))
    };
    let mut tasks = JoinSet::new();
    tasks.spawn_on(task, background::handle());
    let outcome = tasks.join_next().await.and_then(Result::ok);
    let panicked = || {
        Err(Error::new(
            ErrorKind::Auth,
            "a credential's callback panicked",
        ))
    };
    outcome.unwrap_or_else(panicked).map_err(named)
}
