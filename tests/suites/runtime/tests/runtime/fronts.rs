//! What stands between a client and a test server: TLS, and proxies. All of it is on loopback.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig, crypto};

use crate::support::Rig;

pub(crate) type Authority = CertifiedIssuer<'static, KeyPair>;

/// What a front has seen of each connection.
pub(crate) type Seen = Arc<Mutex<Vec<String>>>;

/// As `openssl req -x509` makes a certificate: it is marked as an authority's.
pub(crate) fn self_signed(common_name: &str, names: &[&str]) -> CertificateParams {
    let names = Vec::from_iter(names.iter().map(ToString::to_string));
    let mut params = CertificateParams::new(names).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    (params.distinguished_name).push(DnType::CommonName, common_name);
    params
}

pub(crate) fn authority(name: &str) -> Authority {
    Authority::self_signed(self_signed(name, &[]), KeyPair::generate().unwrap()).unwrap()
}

pub(crate) struct Identity {
    pub(crate) certificate: rcgen::Certificate,
    pub(crate) key: KeyPair,
}

impl Identity {
    pub(crate) fn issued(authority: &Authority, name: &str) -> Self {
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new([name.to_owned()]).unwrap();
        let certificate = params.signed_by(&key, authority).unwrap();
        Self { certificate, key }
    }

    pub(crate) fn own(params: &CertificateParams) -> Self {
        let key = KeyPair::generate().unwrap();
        let certificate = params.self_signed(&key).unwrap();
        Self { certificate, key }
    }

    /// Offers HTTP/2, and demands a certificate if there is an authority for `clients`.
    pub(crate) fn acceptor(&self, clients: Option<&Authority>) -> TlsAcceptor {
        #[expect(deprecated, reason = "ring is what the runtime builds with")]
        let provider = Arc::new(crypto::ring::default_provider());
        let builder = ServerConfig::builder_with_provider(Arc::clone(&provider));
        let verifier = clients.map_or_else(WebPkiClientVerifier::no_client_auth, |clients| {
            let mut roots = RootCertStore::empty();
            roots.add(clients.der().clone()).unwrap();
            let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider);
            verifier.build().unwrap()
        });
        let key = self.key.serialize_der().try_into().unwrap();
        let mut config = (builder.with_safe_default_protocol_versions().unwrap())
            .with_client_cert_verifier(verifier)
            .with_single_cert(vec![self.certificate.der().clone()], key)
            .unwrap();
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Arc::new(config).into()
    }
}

/// Writes a file that lasts as long as the rig.
pub(crate) fn file(rig: &Rig, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = rig.folder().join(name);
    std::fs::write(&path, content).unwrap();
    path
}

/// Hands each connection to `serve`, and gives the port.
pub(crate) async fn listen<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> u16
where
    F: Future<Output = io::Result<()>> + Send + 'static,
{
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            socket.set_nodelay(true).unwrap();
            tokio::spawn(serve(socket));
        }
    });
    port
}

pub(crate) async fn relay(
    mut client: impl AsyncRead + AsyncWrite + Unpin,
    port: u16,
) -> io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
    server.set_nodelay(true)?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await?;
    Ok(())
}

/// Puts TLS in front of a port. Gives its own port, and the protocol agreed on each connection.
pub(crate) async fn tls(acceptor: TlsAcceptor, port: u16) -> (u16, Seen) {
    let seen = Seen::default();
    let protocols = Arc::clone(&seen);
    let serve = move |socket| {
        let (handshake, seen) = (acceptor.accept(socket).into_fallible(), Arc::clone(&seen));
        async move {
            let client = match handshake.await {
                Ok(client) => client,
                // Closing with bytes unread would reset the connection, and lose the alert.
                Err((_, mut socket)) => {
                    let mut sink = tokio::io::sink();
                    return tokio::io::copy(&mut socket, &mut sink).await.map(drop);
                }
            };
            let protocol = client.get_ref().1.alpn_protocol().unwrap_or(b"http/1.1");
            (seen.lock().unwrap()).push(String::from_utf8_lossy(protocol).into_owned());
            relay(client, port).await
        }
    };
    (listen(serve).await, protocols)
}
