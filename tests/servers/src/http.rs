//! Streamable HTTP, and the HTTP+SSE transport that came before it.

use std::collections::{HashMap, HashSet};
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Response;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use futures::{StreamExt, stream};
use serde_json::json;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::protocol::{Core, Out, Outlet};
use crate::{Era, Event, Request, stdio};

const JSON: &str = "application/json";
const SESSION: &str = "mcp-session-id";

struct Site {
    core: Arc<Core>,
    sessions: Mutex<HashSet<String>>,
    /// The open streams of the older transport, by session.
    channels: Mutex<HashMap<String, Outlet>>,
}

/// Binds a loopback port. Until a socket listens there, connections to it are refused.
pub(crate) fn bind(port: u16) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(SocketAddr::from((Ipv4Addr::LOCALHOST, port)))?;
    Ok(socket)
}

pub(crate) fn listen(port: u16) -> TcpListener {
    // A child that another test is just starting can hold the last listener for a moment.
    crate::handle::wait("the port to be free", || bind(port).ok()?.listen(1024).ok())
}

pub(crate) async fn serve(core: Arc<Core>, listener: TcpListener, wrap: impl Fn(Router) -> Router) {
    let folder = core.folder.clone();
    let listener = listener.tap_io(move |socket| {
        _ = socket.set_nodelay(true);
        folder.record(Event::Connected);
    });
    let streamable = post(on_post).get(on_get).delete(on_delete);
    let router = Router::new()
        .route("/mcp", streamable.clone())
        .route("/stream", streamable)
        .route("/sse", get(open_channel))
        .route("/messages/{session}", post(post_to_channel))
        .layer(DefaultBodyLimit::disable())
        .with_state(Arc::new(Site {
            core,
            sessions: Mutex::default(),
            channels: Mutex::default(),
        }));
    axum::serve(listener, wrap(router))
        .await
        .expect("a working listener");
}

impl Site {
    fn record(&self, headers: &HeaderMap, body: &[u8]) -> Request {
        let headers = headers.iter().map(|(name, value)| {
            let value = String::from_utf8_lossy(value.as_bytes());
            (name.to_string(), value.into_owned())
        });
        let request = Request {
            message: serde_json::from_slice(body).unwrap_or_default(),
            headers: headers.collect(),
            pid: std::process::id(),
        };
        self.core.folder.record(Event::Received(request.clone()));
        request
    }

    fn unauthorized(&self, headers: &HeaderMap) -> Option<Response> {
        let expected = format!("Bearer {}", self.core.spec.bearer.as_ref()?);
        let sent = headers.get("authorization");
        let challenge = [("www-authenticate".to_owned(), "Bearer".to_owned())];
        sent.is_none_or(|sent| *sent != expected)
            .then(|| respond(401, &challenge, String::new()))
    }

    /// The refusals are those of the TypeScript SDK's server, whose errors have no id.
    fn session(&self, headers: &HeaderMap) -> Result<String, Box<Response>> {
        let (status, message) = match headers.get(SESSION).and_then(|id| id.to_str().ok()) {
            Some(id) if self.sessions.lock().unwrap().contains(id) => return Ok(id.to_owned()),
            Some(_) => (404, "Session not found"),
            None => (400, "Bad Request: Server not initialized"),
        };
        let body =
            json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32000, "message": message}});
        Err(Box::new(respond(status, &[], body.to_string())))
    }
}

async fn on_post(
    State(site): State<Arc<Site>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request = site.record(&headers, &body);
    if let Some(refusal) = site.unauthorized(&headers) {
        return refusal;
    }
    let (core, method) = (&site.core, request.method());
    let opens_session = method == "initialize";
    let sessionless = match core.spec.era {
        Era::Modern => true,
        Era::Both => request.is_modern(),
        Era::Legacy => method == "server/discover" && core.spec.scripts.contains_key(method),
    };
    let session = match site.session(&headers) {
        _ if opens_session || sessionless => core.new_id(),
        Ok(session) => session,
        Err(refusal) => return *refusal,
    };
    let is_request = !method.is_empty() && !request.message["id"].is_null();
    let (out, queue) = unbounded_channel();
    core.receive(request, &session, out);
    if !is_request {
        return respond(202, &[], String::new());
    }
    let mut response = answer(queue, uri.path() == "/stream").await;
    if opens_session {
        let id = session.parse().expect("a header value");
        response.headers_mut().insert(SESSION, id);
        site.sessions.lock().unwrap().insert(session);
    }
    response
}

async fn answer(mut queue: UnboundedReceiver<Out>, as_events: bool) -> Response {
    // An event stream opens at once, unless the request is refused at once.
    tokio::task::yield_now().await;
    let first = match queue.try_recv() {
        Ok(first) => Some(first),
        Err(_) if as_events => None,
        Err(_) => queue.recv().await,
    };
    match first {
        Some(Out::Status(code, headers, body)) => respond(code, &headers, body),
        Some(Out::Answer(text)) if !as_events => respond(200, &[], text),
        Some(Out::Fragment(bytes)) if !as_events => {
            let rest = stream::poll_fn(move |context| queue.poll_recv(context).map(|_| None));
            let body = stream::iter([io::Result::Ok(bytes)]).chain(rest);
            with_type(JSON, Body::from_stream(body))
        }
        None if !as_events => respond(200, &[], String::new()),
        first => events(first, queue, true),
    }
}

fn events(
    first: Option<Out>,
    mut queue: UnboundedReceiver<Out>,
    ends_with_answer: bool,
) -> Response {
    let mut ended = false;
    let outs = stream::iter(first).chain(stream::poll_fn(move |context| queue.poll_recv(context)));
    let mut outs = Box::pin(outs);
    let frames = stream::poll_fn(move |context| {
        if ended {
            return std::task::Poll::Ready(None);
        }
        let out = std::task::ready!(outs.poll_next_unpin(context));
        ended = ends_with_answer && matches!(out, Some(Out::Answer(_)));
        std::task::Poll::Ready(out.map(frame))
    });
    with_type("text/event-stream", Body::from_stream(frames))
}

fn frame(out: Out) -> io::Result<Vec<u8>> {
    match out {
        Out::Message(text) | Out::Answer(text) => {
            Ok(format!("event: message\ndata: {text}\n\n").into_bytes())
        }
        Out::Fragment(bytes) => Ok([b"data: ", &bytes[..]].concat()),
        // A body that fails makes hyper drop the socket.
        Out::Status(..) | Out::Disconnect => Err(io::ErrorKind::ConnectionAborted.into()),
    }
}

async fn on_get(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    if let Some(refusal) = site.unauthorized(&headers) {
        return refusal;
    }
    if let Err(refusal) = site.session(&headers) {
        return *refusal;
    }
    let (out, queue) = unbounded_channel();
    tokio::spawn(async move { site.core.announce_to(&out, json!({})).await });
    events(None, queue, false)
}

async fn on_delete(State(site): State<Arc<Site>>, headers: HeaderMap) -> StatusCode {
    let Ok(session) = site.session(&headers) else {
        return StatusCode::NOT_FOUND;
    };
    site.sessions.lock().unwrap().remove(&session);
    site.core.folder.record(Event::SessionEnded);
    StatusCode::OK
}

async fn open_channel(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    if let Some(refusal) = site.unauthorized(&headers) {
        return refusal;
    }
    let session = site.core.new_id();
    let endpoint = format!("/messages/{session}\nevent: endpoint\n\n");
    let (out, queue) = unbounded_channel();
    site.channels.lock().unwrap().insert(session, out);
    events(Some(Out::Fragment(endpoint.into_bytes())), queue, false)
}

async fn post_to_channel(
    State(site): State<Arc<Site>>,
    Path(session): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request = site.record(&headers, &body);
    if let Some(refusal) = site.unauthorized(&headers) {
        return refusal;
    }
    let Some(channel) = site.channels.lock().unwrap().get(&session).cloned() else {
        return respond(404, &[], String::new());
    };
    let (out, mut queue) = unbounded_channel();
    stdio::receive_on_channel(&site.core, request, &session, &out);
    tokio::task::yield_now().await;
    match queue.try_recv() {
        Ok(Out::Status(code, headers, body)) => return respond(code, &headers, body),
        Ok(first) => _ = channel.send(first),
        Err(_) => {}
    }
    tokio::spawn(async move {
        while let Some(next) = queue.recv().await
            && channel.send(next).is_ok()
        {}
    });
    respond(202, &[], String::new())
}

fn respond(status: u16, headers: &[(String, String)], body: String) -> Response {
    let mut response = Response::builder().status(status);
    if body.starts_with('{') {
        response = response.header("content-type", JSON);
    }
    for (name, value) in headers {
        response = response.header(name, value);
    }
    response.body(body.into()).expect("a valid response")
}

fn with_type(content_type: &str, body: Body) -> Response {
    let response = Response::builder().header("content-type", content_type);
    response.body(body).expect("a valid response")
}
