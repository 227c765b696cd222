//! HTTP and SOCKS proxies. Each leads to the test's own server, whatever name it is asked for.

use std::io;
use std::sync::Arc;

use mcp_bindgen::{Connection, ErrorKind, Server};
use test_servers::Era;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::fronts::*;
use crate::support::*;

/// `me:p@ss word`, in an address and in base64.
const USER: &str = "me:p%40ss%20word";
const BASIC: &str = "Basic bWU6cEBzcyB3b3Jk";

fn start() -> Rig {
    Setup(Wire::Json, Era::Both).start(spec())
}

/// Sees the head of each connection's first request. It refuses a tunnel to a stranger.
async fn http_proxy(target: u16) -> (u16, Seen) {
    let seen = Seen::default();
    let heads = Arc::clone(&seen);
    let serve = move |client| {
        let seen = Arc::clone(&seen);
        async move {
            let (mut client, mut head) = (BufReader::new(client), String::new());
            while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
            seen.lock().unwrap().push(head.clone());
            if !head.starts_with("CONNECT") {
                let (rest, writer) = tokio::io::split(client);
                let whole = io::Cursor::new(head).chain(rest);
                return relay(tokio::io::join(whole, writer), target).await;
            }
            if !head.contains(BASIC) {
                return client.write_all(b"HTTP/1.1 407 Who?\r\n\r\n").await;
            }
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            relay(client, target).await
        }
    };
    (listen(serve).await, heads)
}

/// Bytes that follow their own count.
async fn counted(client: &mut TcpStream) -> io::Result<String> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Sees `user:password@host:port` of each connection.
async fn socks5_proxy(target: u16) -> (u16, Seen) {
    let seen = Seen::default();
    let requests = Arc::clone(&seen);
    let serve = move |mut client: TcpStream| {
        let seen = Arc::clone(&seen);
        async move {
            assert_eq!(client.read_u8().await?, 5);
            let mut user = String::new();
            if counted(&mut client).await?.contains('\x02') {
                client.write_all(&[5, 2]).await?;
                client.read_u8().await?;
                user = counted(&mut client).await?;
                user = format!("{user}:{}@", counted(&mut client).await?);
                client.write_all(&[1, 0]).await?;
            } else {
                client.write_all(&[5, 0]).await?;
            }
            let connect_to_a_name = u32::from_be_bytes([5, 1, 0, 3]);
            assert_eq!(client.read_u32().await?, connect_to_a_name);
            let (host, port) = (counted(&mut client).await?, client.read_u16().await?);
            seen.lock().unwrap().push(format!("{user}{host}:{port}"));
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
            relay(client, target).await
        }
    };
    (listen(serve).await, requests)
}

/// Puts TLS for `mcp.test` before the rig. Gives the way to it, its port and its authority.
async fn secured(rig: &Rig) -> (Server, u16, Authority) {
    let private = authority("private");
    let acceptor = Identity::issued(&private, "mcp.test").acceptor(None);
    let server = Server::http("https://mcp.test/mcp").ca_cert(file(rig, "ca.pem", private.pem()));
    (server, tls(acceptor, rig.port()).await.0, private)
}

fn first(seen: &Seen) -> String {
    seen.lock().unwrap()[0].clone()
}

#[tokio::test]
async fn plain_requests_are_forwarded_with_the_proxys_credentials() {
    let rig = start();
    let (port, heads) = http_proxy(rig.port()).await;
    let server = Server::http("http://mcp.test/mcp").proxy(format!("{USER}@127.0.0.1:{port}"));
    works(&Connection::new(server)).await;
    assert!(first(&heads).starts_with("POST http://mcp.test/mcp "));
    assert_eq!(rig.calls("put")[0].headers["proxy-authorization"], BASIC);
}

#[tokio::test]
async fn a_tunnel_keeps_the_credentials_of_proxy_and_server_apart() {
    each(&["http", "https"], async |scheme| {
        let rig = start();
        let (server, target, private) = secured(&rig).await;
        let (mut port, heads) = http_proxy(target).await;
        if scheme == "https" {
            let acceptor = Identity::issued(&private, "127.0.0.1").acceptor(None);
            port = tls(acceptor, port).await.0;
        }
        let server = server.bearer("for-the-server");
        let proxy = format!("{scheme}://{USER}@127.0.0.1:{port}");
        works(&Connection::new(server.clone().proxy(proxy))).await;
        let head = first(&heads);
        assert!(head.starts_with("CONNECT mcp.test:443 ") && !head.contains("for-the-server"));
        let headers = &rig.calls("put")[0].headers;
        assert!(!headers.contains_key("proxy-authorization"));

        let stranger = server.proxy(format!("{scheme}://me:sesame@127.0.0.1:{port}"));
        let words = ["proxy authorization required", &format!("127.0.0.1:{port}")];
        let error = fails(
            write(&Connection::new(stranger)).await,
            ErrorKind::Connect,
            &words,
        );
        assert!(!error.may_have_run() && !error.to_string().contains("sesame"));
    })
    .await;
}

#[tokio::test]
async fn a_socks_proxy_is_given_the_name_and_the_password() {
    let rig = start();
    let (port, requests) = socks5_proxy(rig.port()).await;
    let plain = Server::http("http://mcp.test/mcp").proxy(format!("socks5://127.0.0.1:{port}"));
    works(&Connection::new(plain)).await;
    assert_eq!(first(&requests), "mcp.test:80");

    let (server, target, _) = secured(&rig).await;
    let (port, requests) = socks5_proxy(target).await;
    let proxy = format!("socks5h://{USER}@127.0.0.1:{port}");
    works(&Connection::new(server.proxy(proxy))).await;
    assert_eq!(first(&requests), "me:p@ss word@mcp.test:443");
}

#[test]
fn the_environments_proxy_is_used_except_for_loopback() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    if in_own_process() {
        let port = std::env::var("SERVER_PORT").unwrap();
        for host in ["127.0.0.1", "localhost", "app.localhost", "mcp.test"] {
            let server = Server::http(format!("http://{host}:{port}/mcp"));
            runtime.block_on(works(&Connection::new(server)));
        }
        return;
    }
    let rig = start();
    let (port, requests) = runtime.block_on(socks5_proxy(rig.port()));
    let (proxy, port) = (format!("socks5://127.0.0.1:{port}"), rig.port().to_string());
    let variables = [
        ("http_proxy", &*proxy),
        ("no_proxy", "*.other.test,mcp.test:1"),
        ("SERVER_PORT", &port),
    ];
    rerun(
        the_environments_proxy_is_used_except_for_loopback,
        &variables,
    );
    let mut requests = requests.lock().unwrap();
    requests.dedup();
    assert_eq!(*requests, [format!("mcp.test:{port}")]);
}

#[tokio::test]
async fn a_declaration_names_its_proxy_and_its_certificates() {
    mcp_bindgen::mcp_server!(
        "faulty",
        url = "https://mcp.test/mcp",
        proxy = "socks5://127.0.0.1:${PROXY_PORT}",
        ca_cert = "${PKI}/ca.pem",
        client_cert = "${PKI}/me.pem",
        client_key = "${PKI}/me.key",
    );
    if in_own_process() {
        return works(&faulty::Client::shared().connection()).await;
    }
    let (rig, private) = (start(), authority("private"));
    let mine = Identity::issued(&private, "me.test");
    file(&rig, "ca.pem", private.pem());
    file(&rig, "me.pem", mine.certificate.pem());
    file(&rig, "me.key", mine.key.serialize_pem());
    let acceptor = Identity::issued(&private, "mcp.test").acceptor(Some(&private));
    let (port, requests) = socks5_proxy(tls(acceptor, rig.port()).await.0).await;
    let folder = rig.folder().display().to_string();
    let program = tokio::task::spawn_blocking(move || {
        let variables = [("PROXY_PORT", &*port.to_string()), ("PKI", &folder)];
        rerun(
            a_declaration_names_its_proxy_and_its_certificates,
            &variables,
        )
    });
    program.await.unwrap();
    assert_eq!(first(&requests), "mcp.test:443");
}
