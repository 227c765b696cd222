//! Compression, cookies, redirects, a client of one's own, and the causes of errors.

use std::error::Error as _;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{self, HeaderValue};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use futures::{StreamExt, TryStreamExt};
use mcp_bindgen::{Connection, Error, ErrorKind, Server, json};
use test_servers::{Act, Era, Spec, TestServer};

use crate::fronts::*;
use crate::support::*;

/// A server with `layer` around each of its requests.
fn wrapped<F>(
    spec: Spec,
    layer: impl Fn(Request, Next) -> F + Clone + Send + Sync + 'static,
) -> TestServer
where
    F: Future<Output = Response> + Send + 'static,
{
    TestServer::http_with(spec, move |router| router.layer(from_fn(layer.clone())))
}

fn each_address(server: &TestServer) -> [Server; 3] {
    let (json, events) = (server.url(), server.stream_url());
    [
        Server::http(json),
        Server::http(events),
        Server::sse(server.sse_url()),
    ]
}

/// Compresses a piece and flushes it, or with `None` ends the body.
fn encoder(coding: &str) -> Box<dyn FnMut(Option<Bytes>) -> io::Result<Vec<u8>> + Send> {
    macro_rules! with {
        ($encoder:ident) => {{
            let mut encoder = $encoder::new(Vec::new(), Compression::fast());
            Box::new(move |piece| {
                match piece {
                    Some(piece) => encoder.write_all(&piece).and_then(|()| encoder.flush())?,
                    None => encoder.try_finish()?,
                }
                Ok(std::mem::take(encoder.get_mut()))
            })
        }};
    }
    match coding {
        "deflate" => with!(ZlibEncoder),
        "deflate raw" => with!(DeflateEncoder),
        "gzip in members" => Box::new(|piece| {
            let mut members = Vec::new();
            let piece = piece.unwrap_or_default();
            for part in piece.chunks(piece.len() / 3 + 1) {
                let mut member = GzEncoder::new(&mut members, Compression::fast());
                member.write_all(part)?;
                member.finish()?;
            }
            Ok(members)
        }),
        _ => with!(GzEncoder),
    }
}

fn compressing(spec: Spec, coding: &'static str) -> TestServer {
    wrapped(spec, move |request, next| async move {
        assert_eq!(request.headers()["accept-encoding"], "gzip,deflate");
        let (mut head, body) = next.run(request).await.into_parts();
        head.headers.remove("content-length");
        let name = coding.split(' ').next().unwrap();
        (head.headers).insert("content-encoding", HeaderValue::from_static(name));
        let mut encode = encoder(coding);
        let pieces = body.into_data_stream().map_ok(Some);
        let pieces = pieces.chain(futures::stream::iter([Ok(None)]));
        let pieces = pieces.map_ok(move |piece| encode(piece).unwrap());
        Response::from_parts(head, Body::from_stream(pieces))
    })
}

#[tokio::test]
async fn compressed_replies_are_read_as_they_come_and_limited_by_their_real_size() {
    let codings = [
        "gzip",
        "X-Gzip",
        "gzip in members",
        "deflate",
        "deflate raw",
    ];
    each(&codings, async |coding| {
        let spec = (spec().era(Era::Legacy))
            .on("write", [Act::Large(200_000)])
            .on("echo", [Act::refusal(400, &[], "not like this")]);
        let server = compressing(spec, coding);
        for server in each_address(&server) {
            // The stream of HTTP+SSE never ends, so it works only if nothing is held back.
            let connection = Connection::new(server.clone());
            assert_eq!(write(&connection).await.unwrap().text().len(), 200_000);
            let refused = connection.call("echo", json!({})).await;
            fails(refused, ErrorKind::Transport, &["not like this"]);
            let limited = Connection::new(server.max_message_bytes(100_000));
            fails(
                write(&limited).await,
                ErrorKind::Transport,
                &["over the limit"],
            );
        }
    })
    .await;
}

#[tokio::test]
async fn a_reply_that_cannot_be_decompressed_says_so() {
    let answer = r#"{"jsonrpc":"2.0","id":$ID,"result":{"content":[]}}"#;
    let labelled = |coding| Act::refusal(200, &[("content-encoding", coding)], answer);
    let rig = STREAMABLE[0].start(spec().on("write", ["GZIP", "br", "utf-8"].map(labelled)));
    let connection = rig.connection();
    for words in ["cannot be decompressed", "`br`"] {
        assert!(fails(write(&connection).await, ErrorKind::Protocol, &[words]).may_have_run());
    }
    write(&connection).await.unwrap();
}

/// Gives each client that has no `replica` cookie the next number, as a load balancer does.
fn balanced(spec: Spec) -> TestServer {
    let replicas = Arc::new(AtomicUsize::new(0));
    wrapped(spec, move |request, next| {
        let replicas = Arc::clone(&replicas);
        async move {
            let cookies = request.headers().get("cookie");
            let is_new = !cookies.is_some_and(|it| it.to_str().unwrap().contains("replica="));
            let mut response = next.run(request).await;
            if is_new {
                let replica = replicas.fetch_add(1, Ordering::Relaxed);
                for cookie in [
                    &format!("replica={replica}; Path=/; HttpOnly"),
                    "elsewhere=1; Path=/other",
                    "foreign=1; Domain=other.test",
                    "stale=1; Max-Age=0",
                ] {
                    let headers = response.headers_mut();
                    headers.append("set-cookie", cookie.parse().unwrap());
                }
            }
            response
        }
    })
}

fn cookies(server: &TestServer) -> Vec<String> {
    let calls = server.calls("put").into_iter();
    calls.map(|call| call.headers["cookie"].clone()).collect()
}

#[tokio::test]
async fn each_end_user_keeps_cookies_of_their_own() {
    let server = balanced(spec().era(Era::Legacy));
    for address in each_address(&server) {
        let pool = Connection::new(address.bearer_with(async |user| user.ok_or("nobody")));
        for user in ["ann", "bob", "ann"] {
            works(&pool.for_user(user)).await;
        }
    }
    let cookies = cookies(&server);
    for calls in cookies.chunks(3) {
        assert!(calls[0] == calls[2] && calls[0] != calls[1], "{cookies:?}");
    }
    let is_only_the_replica = |it: &String| it.starts_with("replica=") && !it.contains(';');
    assert!(cookies.iter().all(is_only_the_replica), "{cookies:?}");
}

#[tokio::test]
async fn a_declared_cookie_is_kept_and_a_server_cannot_pile_up_more() {
    let many = Vec::from_iter((0..80).map(|n| format!("c{n}=theirs")));
    let many = Vec::from_iter(many.iter().map(|cookie| ("set-cookie", cookie.as_str())));
    let renewed = [("set-cookie", "c1=renewed")];
    let script = [&many[..], &renewed].map(|headers| Act::refusal(400, headers, ""));
    let rig = STREAMABLE[0].start(spec().on("write", script));
    let connection = Connection::new(rig.server().header("Cookie", "c0=mine"));
    for _ in 0..2 {
        write(&connection).await.unwrap_err();
    }
    works(&connection).await;
    let sent = cookies(&rig).remove(0);
    let sent = Vec::from_iter(sent.split("; "));
    assert_eq!((sent[0], sent.len()), ("c0=mine", 50));
    assert!(sent.contains(&"c1=renewed") && !sent.contains(&"c0=theirs"));
}

#[tokio::test]
async fn a_redirect_that_is_not_followed_names_its_address() {
    let elsewhere = STREAMABLE[0].start(spec());
    each(&[301, 302, 303, 307, 308], async |status| {
        let location = format!("{}?key=sesame", elsewhere.url());
        let moved = Act::refusal(status, &[("location", &location)], "");
        let rig = STREAMABLE[0].start(spec().on("write", [moved]));
        let outcome = write(&rig.connection()).await;
        let error = fails(outcome, ErrorKind::Transport, &[&elsewhere.url()]);
        assert!(error.status() == Some(status) && !error.to_string().contains("sesame"));
    })
    .await;
    assert_eq!(elsewhere.count(&test_servers::Event::Connected), 0);
}

#[tokio::test]
async fn a_redirect_to_the_plain_twin_of_an_https_address_stays_on_https() {
    let server = wrapped(spec(), async |request, next| {
        if request.uri().path() != "/mcp" {
            return next.run(request).await;
        }
        let location = format!("http://{}/stream", request.uri().authority().unwrap());
        let moved = Response::builder().status(307).header("location", location);
        moved.body(Body::empty()).unwrap()
    });
    let identity = Identity::own(&self_signed("server", &["127.0.0.1"]));
    let ca_cert = server.folder().join("own.pem");
    std::fs::write(&ca_cert, identity.certificate.pem()).unwrap();
    let (port, _) = tls(identity.acceptor(None), server.port()).await;
    let server = Server::http(format!("https://127.0.0.1:{port}/mcp")).ca_cert(ca_cert);
    works(&Connection::new(server)).await;
}

#[tokio::test]
async fn lines_that_an_event_stream_does_not_define_are_ignored() {
    let answer = r#"{"jsonrpc":"2.0","id":$ID,"result":{"structuredContent":7}}"#;
    let streams = [
        format!("x-trace: 7\nkeepalive\nretry: 1.5\nid: 1\nid: 2\ndata: {answer}\n\n"),
        format!(": {}\ndata: {answer}\n\n", "x".repeat(50_000)),
        format!("data: {answer}\n"),
    ];
    each(
        &pairs(&STREAMABLE[..2], &streams),
        async |(setup, stream)| {
            let headers = [("content-type", "text/event-stream")];
            let rig = setup.start(spec().on("write", [Act::refusal(200, &headers, &stream)]));
            let connection = Connection::new(rig.server().max_message_bytes(10_000));
            assert_eq!(
                write(&connection).await.unwrap().structured(),
                Some(&json!(7))
            );
        },
    )
    .await;
}

fn through_reqwest(server: Server) -> Server {
    let headers = [(http::header::FROM, HeaderValue::from_static("reqwest"))];
    let client = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .default_headers(headers.into_iter().collect());
    let client = client.build().unwrap();
    server.http_client(move |request| {
        let client = client.clone();
        async move {
            let response = client.execute(request.try_into()?).await;
            response.map(http::Response::from)
        }
    })
}

#[tokio::test]
async fn a_client_of_ones_own_carries_every_request() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec().bearer("token").on("write", [Act::Disconnect]));
        let connection = Connection::new(through_reqwest(rig.server().bearer("token")));
        works(&connection).await;
        assert_eq!(rig.calls("put")[0].headers["from"], "reqwest");
        assert!(write(&connection).await.unwrap_err().may_have_run());
        assert_eq!(rig.runs("write"), 1);
    })
    .await;
}

fn sources(error: &Error) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    std::iter::successors(error.source(), |&cause| cause.source())
}

#[tokio::test]
async fn the_source_of_an_error_leads_to_the_systems() {
    let mut rig = STREAMABLE[0].start(spec());
    rig.stop();
    for server in [rig.server(), through_reqwest(rig.server())] {
        let error = fails(
            write(&Connection::new(server)).await,
            ErrorKind::Connect,
            &[],
        );
        let cause = sources(&error).find_map(|cause| cause.downcast_ref::<io::Error>());
        assert_eq!(cause.unwrap().kind(), io::ErrorKind::ConnectionRefused);
        assert!(!error.may_have_run() && error.status().is_none());
    }
}

#[tokio::test]
async fn no_source_shows_a_secret() {
    let rig = STREAMABLE[0].start(spec());
    let server = rig
        .server()
        .bearer("open-sesame")
        .http_client(async |request| {
            let token = request.headers()["authorization"].to_str().unwrap();
            Err::<Response, _>(io::Error::other(format!("could not send {token}")))
        });
    let error = write(&Connection::new(server)).await.unwrap_err();
    let shown = String::from_iter(sources(&error).map(|it| format!("{it} {it:?}")));
    assert!(
        shown.contains("could not send") && !shown.contains("sesame"),
        "{shown}"
    );
}

#[tokio::test]
async fn a_refusal_has_its_status() {
    each(&pairs(HTTP, &[400, 403, 500]), async |(setup, status)| {
        let rig = setup.start(spec().on("write", [Act::status(status)]));
        let error = write(&rig.connection()).await.unwrap_err();
        assert_eq!(error.status(), Some(status), "{error}");
    })
    .await;
}

#[tokio::test]
async fn a_plain_get_has_the_servers_headers_and_limit() {
    let site = TestServer::http_with(spec(), |router| {
        let page = async |request: Request| request.headers()["x-name"].as_bytes().to_vec();
        router.route("/page", axum::routing::get(page))
    });
    let at = |path| Server::http(site.url().replace("/mcp", path)).header("x-name", "hello");
    assert_eq!(at("/page").fetch().await.unwrap(), b"hello");
    assert_eq!(at("/none").fetch().await.unwrap_err().status(), Some(404));
    let limited = at("/page").max_message_bytes(4).fetch().await;
    fails(limited, ErrorKind::Transport, &["over the limit"]);
}
