//! Private authorities, self-signed and client certificates, and HTTP/2.

use futures::future::join_all;
use mcp_bindgen::{Connection, ErrorKind, Server};
use test_servers::{Act, Era, Event, Spec};

use crate::fronts::*;
use crate::support::*;

const LOOPBACK: &str = "127.0.0.1";

fn start(spec: Spec) -> Rig {
    Setup(Wire::Json, Era::Both).start(spec)
}

async fn behind(rig: &Rig, identity: &Identity, clients: Option<&Authority>) -> Server {
    let (port, _) = tls(identity.acceptor(clients), rig.port()).await;
    Server::http(format!("https://{LOOPBACK}:{port}/mcp")).timeout(PATIENCE)
}

async fn refused(server: Server, kind: ErrorKind, words: &[&str]) -> mcp_bindgen::Error {
    let error = fails(write(&Connection::new(server)).await, kind, words);
    assert!(!error.may_have_run(), "{error}");
    error
}

#[tokio::test]
async fn a_private_authority_is_trusted_only_where_it_is_named() {
    let (rig, private) = (start(spec()), authority("private"));
    let server = behind(&rig, &Identity::issued(&private, LOOPBACK), None).await;
    let bundle = authority("other").pem() + &private.pem();
    let as_notepad_saves_it = format!("\u{feff}{}", private.pem().replace('\n', "\r\n"));
    for pem in [bundle, as_notepad_saves_it] {
        let ca_cert = file(&rig, "ca.pem", pem);
        works(&Connection::new(server.clone().ca_cert(ca_cert))).await;
    }
    refused(server.clone(), ErrorKind::Connect, &["certificate"]).await;
    let other = file(&rig, "other.pem", authority("other").pem());
    refused(server.ca_cert(other), ErrorKind::Connect, &["`ca_cert`"]).await;

    let misnamed = behind(&rig, &Identity::issued(&private, "other.test"), None).await;
    let misnamed = misnamed.ca_cert(rig.folder().join("ca.pem"));
    refused(misnamed, ErrorKind::Connect, &["not valid for name"]).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_systems_authorities_count_beside_a_private_one() {
    if !in_own_process() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let variables = [("SSL_CERT_FILE", file.path().to_str().unwrap())];
        rerun(
            the_systems_authorities_count_beside_a_private_one,
            &variables,
        );
        return;
    }
    let (rig, public) = (start(spec()), authority("public"));
    std::fs::write(std::env::var("SSL_CERT_FILE").unwrap(), public.pem()).unwrap();
    let server = behind(&rig, &Identity::issued(&public, LOOPBACK), None).await;
    let private = file(&rig, "ca.pem", authority("private").pem());
    works(&Connection::new(server.ca_cert(private))).await;
}

#[tokio::test]
async fn a_self_signed_certificate_is_still_checked_for_its_name_and_dates() {
    let rig = start(spec());
    let mut expired = self_signed("server", &[LOOPBACK]);
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    let mut no_authority = self_signed(LOOPBACK, &[]);
    no_authority.is_ca = rcgen::IsCa::NoCa;
    for (params, fault) in [
        (self_signed("server", &[LOOPBACK]), None),
        (self_signed(LOOPBACK, &[]), None),
        (no_authority, None),
        (
            self_signed(LOOPBACK, &["a.test"]),
            Some("not valid for name"),
        ),
        (expired, Some("expired")),
    ] {
        let identity = Identity::own(&params);
        let ca_cert = file(&rig, "own.pem", identity.certificate.pem());
        let server = behind(&rig, &identity, None).await.ca_cert(&ca_cert);
        match fault {
            None => works(&Connection::new(server)).await,
            Some(fault) => drop(refused(server, ErrorKind::Connect, &[fault]).await),
        }
        let impostor = behind(&rig, &Identity::own(&params), None).await;
        refused(
            impostor.ca_cert(ca_cert),
            ErrorKind::Connect,
            &["certificate"],
        )
        .await;
    }
}

#[tokio::test]
async fn a_client_certificate_is_shown_and_its_absence_explained() {
    let (rig, private) = (start(spec()), authority("private"));
    let server = behind(&rig, &Identity::issued(&private, LOOPBACK), Some(&private)).await;
    let server = server.ca_cert(file(&rig, "ca.pem", private.pem()));
    let mine = Identity::issued(&private, "me.test");
    let (certificate, key) = (mine.certificate.pem(), mine.key.serialize_pem());
    let together = file(&rig, "both.pem", key.clone() + &certificate);
    let (certificate, key) = (file(&rig, "me.pem", certificate), file(&rig, "me.key", key));
    let apart = server.clone().client_cert(certificate).client_key(key);
    works(&Connection::new(apart)).await;
    works(&Connection::new(server.clone().client_cert(together))).await;

    let stranger = Identity::issued(&authority("other"), "me.test");
    let stranger = stranger.certificate.pem() + &stranger.key.serialize_pem();
    let stranger = server.clone().client_cert(file(&rig, "x.pem", stranger));
    for server in [server.clone(), server.http2(false), stranger] {
        refused(server, ErrorKind::Connect, &["`client_cert`"]).await;
    }
}

#[tokio::test]
async fn a_bad_file_is_named_and_no_key_is_shown() {
    let (rig, private) = (start(spec()), authority("private"));
    let mine = Identity::issued(&private, LOOPBACK);
    let ca_cert = file(&rig, "ca.pem", private.pem());
    let server = || async { behind(&rig, &mine, None).await.ca_cert(&ca_cert) };
    let certificate = file(&rig, "me.pem", mine.certificate.pem());
    let secret = rcgen::KeyPair::generate().unwrap().serialize_pem();
    let other_key = file(&rig, "other.key", &secret);
    let encrypted = secret.replace("PRIVATE", "ENCRYPTED PRIVATE");
    let encrypted = file(&rig, "encrypted.key", encrypted);
    let with_certificate = server().await.client_cert(&certificate);
    for (server, words) in [
        (
            server().await.ca_cert("absent.pem"),
            ["`ca_cert`", "absent.pem"],
        ),
        (
            server().await.ca_cert(&other_key),
            ["other.key", "no certificate"],
        ),
        (
            server().await.client_key(&other_key),
            ["other.key", "no `client_cert`"],
        ),
        (with_certificate.clone(), ["me.pem", "`client_key`"]),
        (
            with_certificate.clone().client_key(&other_key),
            ["other.key", "does not fit"],
        ),
        (
            with_certificate.clone().client_key(encrypted),
            ["encrypted.key", "unencrypted"],
        ),
        (
            with_certificate.client_key(&secret),
            ["`client_key`", "not a path"],
        ),
    ] {
        let error = refused(server, ErrorKind::Config, &words).await;
        assert!(!error.to_string().contains(secret.lines().nth(1).unwrap()));
    }
}

#[tokio::test]
async fn http2_is_used_where_it_is_offered_and_carries_many_calls_at_once() {
    each(&["mcp", "stream"], async |path| {
        let (rig, private) = (start(spec().on("write", [Act::Hold])), authority("private"));
        let acceptor = Identity::issued(&private, LOOPBACK).acceptor(None);
        let (port, protocols) = tls(acceptor, rig.port()).await;
        let server = Server::http(format!("https://{LOOPBACK}:{port}/{path}"));
        let server = server.ca_cert(file(&rig, "ca.pem", private.pem()));

        let connection = Connection::new(server.clone());
        let calls = join_all((0..40).map(|_| tokio::spawn(write(&connection))));
        rig.has_run("write", 40).await;
        rig.release();
        assert!(calls.await.into_iter().all(|call| call.unwrap().is_ok()));
        let used = std::mem::take(&mut *protocols.lock().unwrap());
        assert!(
            used.len() < 40 && used.iter().all(|it| it == "h2"),
            "{used:?}"
        );

        for server in [server.clone().http2(false), server.header("Host", "a.test")] {
            works(&Connection::new(server)).await;
            assert_eq!(protocols.lock().unwrap().pop().unwrap(), "http/1.1");
        }
    })
    .await;
}

#[tokio::test]
async fn http2_without_tls_is_spoken_on_request() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hold]));
        let connection = Connection::new(rig.server().http2(true));
        let calls = join_all((0..40).map(|_| tokio::spawn(write(&connection))));
        rig.has_run("write", 40).await;
        rig.release();
        assert!(calls.await.into_iter().all(|call| call.unwrap().is_ok()));
        assert!(rig.count(&Event::Connected) < 40);
    })
    .await;
}
