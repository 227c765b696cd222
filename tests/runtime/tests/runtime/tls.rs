//! HTTPS, with a certificate authority made for the test.

use std::sync::Arc;

use mcp_bindgen::{Connection, ErrorKind, Server};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::{ServerConfig, crypto};

use crate::support::*;

type Authority = CertifiedIssuer<'static, KeyPair>;

fn authority(name: &str) -> Authority {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    Authority::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// Puts TLS in front of a server, with a certificate for `name`, and gives the origin.
async fn front(rig: &Rig, authority: &Authority, name: &str) -> String {
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new([name.to_owned()]).unwrap();
    let certificate = certificate.signed_by(&key, authority).unwrap();
    #[expect(deprecated, reason = "ring is what the runtime builds with")]
    let config = ServerConfig::builder_with_provider(Arc::new(crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.into()], key.into());
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (origin, port) = (
        format!("https://{}", listener.local_addr().unwrap()),
        rig.port(),
    );
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let handshake = acceptor.accept(socket);
            tokio::spawn(async move {
                let mut client = handshake.await?;
                let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
                tokio::io::copy_bidirectional(&mut client, &mut server).await
            });
        }
    });
    origin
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
