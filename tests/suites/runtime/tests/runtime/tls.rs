//! HTTPS, with a certificate authority made for the test.

use mcp_bindgen::{Connection, ErrorKind, Server};

use crate::fronts::{Authority, Identity, authority, tls};
use crate::support::*;

/// Puts TLS in front of a server, with a certificate for `name`, and gives the origin.
async fn front(rig: &Rig, authority: &Authority, name: &str) -> String {
    let (port, _) = tls(Identity::issued(authority, name).acceptor(None), rig.port()).await;
    format!("https://127.0.0.1:{port}")
}

#[tokio::test]
async fn only_a_trusted_certificate_for_the_right_name_is_accepted() {
    if !in_own_process() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let variables = [("SSL_CERT_FILE", file.path().to_str().unwrap())];
        return drop(rerun(
            only_a_trusted_certificate_for_the_right_name_is_accepted,
            &variables,
        ));
    }
    let trusted = authority("trusted");
    std::fs::write(std::env::var("SSL_CERT_FILE").unwrap(), trusted.pem()).unwrap();
    let rig = Setup(Wire::Json, test_servers::Era::Both).start(spec());

    let origin = front(&rig, &trusted, "127.0.0.1").await;
    works(&Connection::new(Server::http(format!("{origin}/mcp")))).await;
    works(&Connection::new(Server::http(format!("{origin}/stream")))).await;
    works(&Connection::new(Server::sse(format!("{origin}/sse")))).await;

    for (authority, name) in [
        (&authority("unknown"), "127.0.0.1"),
        (&trusted, "other.test"),
    ] {
        let connection = Connection::new(Server::http(front(&rig, authority, name).await + "/mcp"));
        fails(
            write(&connection).await,
            ErrorKind::Connect,
            &["certificate"],
        );
    }
    assert_eq!(rig.runs("write"), 0);
}

#[tokio::test]
async fn plain_http_works_on_a_machine_with_no_certificates() {
    if !in_own_process() {
        let variables = [("SSL_CERT_FILE", "/dev/null"), ("SSL_CERT_DIR", "")];
        return drop(rerun(
            plain_http_works_on_a_machine_with_no_certificates,
            &variables,
        ));
    }
    HTTP[0].start(spec()).connected().await;
}
