//! Streamable HTTP: each message is a POST, and a request's response carries its reply.

mod endpoint;
mod reply;
mod server_stream;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryStreamExt};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Uri};
use tokio::sync::{oneshot, watch};

use self::endpoint::{PROTOCOL_VERSION, SESSION_ID, Streamable};
use super::requester::{Requester, headers_of_call};
use crate::Error;
use crate::background::{self, lock};
use crate::channel::{Channel, Exchange, Sender, Sending};
use crate::protocol::{header, version};
use crate::request::OutgoingRequest;
use crate::server::Text;
use crate::transport::TransportContext;
use crate::transport::http_client::body::{Response, broken};

const METHOD: HeaderName = HeaderName::from_static(header::METHOD);
const NAME: HeaderName = HeaderName::from_static(header::NAME);

/// How long last messages, such as cancellations, and then the end of the session may take.
const CLOSE_GRACE: Duration = Duration::from_secs(2);

pub(crate) fn open(
    url: &Text,
    context: &Arc<TransportContext>,
    exchange: Arc<Exchange>,
) -> Result<Channel, Error> {
    Ok(channel(Requester::new(url, context)?, None, exchange))
}

/// HTTP+SSE posts its messages in the same way, to its `sse_endpoint`.
pub(super) fn channel(
    requester: Requester,
    sse_endpoint: Option<Uri>,
    exchange: Arc<Exchange>,
) -> Channel {
    let transport = Arc::new(Streamable {
        requester,
        sse_endpoint,
        exchange: Arc::clone(&exchange),
        session: Mutex::default(),
        messages: watch::Sender::default(),
    });
    let shut_down = background::spawn_shared(close_when_ended(Arc::clone(&transport)));
    Channel::new(Arc::new(transport), exchange, shut_down)
}

impl Sender for Arc<Streamable> {
    fn send_request(&self, id: i64, request: &OutgoingRequest<'_>, _is_alone: bool) -> Sending {
        let is_modern = request.sender.is_some() && self.sse_endpoint.is_none();
        let mut headers = headers_of_call(request);
        if is_modern {
            add_modern_headers(&mut headers, request);
        } else {
            for (name, value) in &*lock(&self.session) {
                headers.insert(name, value.clone());
            }
        }
        let starts_session = request.method() == "initialize";
        let (transport, json) = (Arc::clone(self), request.to_json(id));
        let task = background::spawn(async move {
            let carrying = async {
                let response = transport
                    .send(Method::POST, headers, json, Some(id))
                    .await?;
                if transport.sse_endpoint.is_some() {
                    discard(response);
                    return Ok(());
                }
                if starts_session && let Some(id) = response.headers().get(SESSION_ID) {
                    lock(&transport.session).insert(SESSION_ID, id.clone());
                }
                // 2026-07-28 did away with resuming a stream.
                transport.read_reply(response, id, !is_modern).await
            };
            if let Err(error) = carrying.await {
                transport.exchange.fail(id, error);
            }
        });
        Sending::Task {
            task: task.abort_handle(),
            abort_cancels: is_modern,
        }
    }

    fn send_message(&self, json: String) -> BoxFuture<'static, Result<(), Error>> {
        let (transport, on_its_way) = (Arc::clone(self), self.messages.subscribe());
        let headers = self.session_headers();
        let task = background::spawn(async move {
            let _on_its_way = on_its_way;
            let context = &transport.requester.context;
            let posting = transport.send(Method::POST, headers, json.into(), None);
            let posted = context.within(context.server().spec.timeout(), posting);
            discard(posted.await.ok_or_else(|| broken("it timed out"))??);
            Ok(())
        });
        task.map(|posted| posted.map_err(broken)?).boxed()
    }

    fn set_version(&self, version: &str) {
        let version = HeaderValue::from_str(version).ok();
        lock(&self.session).extend(version.map(|it| (PROTOCOL_VERSION, it)));
    }

    fn open_server_stream(&self) -> Option<BoxFuture<'static, ()>> {
        // A server that keeps no session has nothing of its own to say.
        lock(&self.session).get(SESSION_ID)?;
        let (opening, opened) = oneshot::channel::<()>();
        (self.exchange).spawn(Arc::clone(self).follow_server_stream(opening));
        Some(opened.map(drop).boxed())
    }
}

/// A body is read only so that its socket can be used again.
fn discard(response: Response) {
    background::spawn(reply::drain(
        response.into_body().try_for_each(async |_| Ok(())),
    ));
}

async fn close_when_ended(transport: Arc<Streamable>) {
    transport.exchange.ended().await;
    background::within(CLOSE_GRACE, transport.messages.closed()).await;
    let headers = transport.session_headers();
    if headers.contains_key(SESSION_ID) {
        // The outcome does not matter: a server that is gone, or refuses, needs no more from us.
        let deleting = transport.send(Method::DELETE, headers, Vec::new(), None);
        background::within(CLOSE_GRACE, deleting).await;
    }
}

fn add_modern_headers(headers: &mut HeaderMap, request: &OutgoingRequest<'_>) {
    let value = |text| HeaderValue::from_str(&header::encode(text)).ok();
    headers.insert(PROTOCOL_VERSION, HeaderValue::from_static(version::MODERN));
    headers.extend(value(request.method()).map(|method| (METHOD, method)));
    headers.extend(request.name().and_then(value).map(|name| (NAME, name)));
}
