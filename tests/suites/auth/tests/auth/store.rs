//! What is kept between runs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::{fmt, fs, io};

use futures::future::try_join_all;
use mcp_bindgen::{Server, TokenStore, json};
use mcp_bindgen_auth_tests::{Provider, Rules};
use tracing::field::Field;
use tracing::{Event, Metadata, Subscriber, span};

use crate::support::{Setup, assert_says, call_once, files_in, known_client, person, service};

const FORMAT_1: &str = include_str!("../../fixtures/store-format-1.json");

/// The same format, with every optional field.
const FORMAT_1_FULL: &str = include_str!("../../fixtures/store-format-1-full.json");

#[tokio::test]
async fn format_1_is_read_and_written() {
    let full = Rules {
        requires_dpop: true,
        auth_method: Some("client_secret_post"),
        ..Rules::default()
    };
    for (fixture, rules) in [(FORMAT_1, Rules::default()), (FORMAT_1_FULL, full)] {
        let setup = Setup::logged_in(Rules {
            issues_secrets: true,
            ..rules
        })
        .await;
        let fresh = setup.stored()["logins"][0].clone();
        let text = fixture
            .replace("ISSUER", &setup.provider.issuer())
            .replace("RESOURCE", &setup.resource())
            .replace(
                "PRIVATE_KEY",
                fresh["dpop"]["private_key"].as_str().unwrap_or_default(),
            );
        fs::write(setup.record("demo"), &text).unwrap();
        setup.provider.honour("fixture-refresh-token");
        call_once(setup.unattended()).await.unwrap();

        let (mut expected, stored): (mcp_bindgen::Value, _) =
            (text.parse().unwrap(), setup.stored());
        for renewed in ["access_token", "refresh_token", "issued_at", "expires_at"] {
            assert_ne!(expected["logins"][0][renewed], stored["logins"][0][renewed]);
            expected["logins"][0][renewed] = stored["logins"][0][renewed].clone();
        }
        assert_eq!(stored, expected);
    }
}

#[tokio::test]
async fn a_record_with_no_issuers_binds_its_client_to_the_issuer_of_its_login() {
    let (setup, other) = (
        Setup::logged_in(Rules::default()).await,
        Provider::start(Rules::default()),
    );
    let text = FORMAT_1
        .replace("ISSUER", &other.issuer())
        .replace("RESOURCE", &setup.resource());
    fs::write(setup.record("demo"), text).unwrap();
    for oauth in [known_client(), service()] {
        assert_says(
            call_once(setup.server(oauth)).await.unwrap_err(),
            "log out first",
        );
    }
    assert_eq!(setup.provider.seen().token_requests.len(), 1);
}

#[derive(Clone, Default)]
struct Memory(Arc<Mutex<HashMap<String, String>>>);

impl TokenStore for Memory {
    fn load(&self, key: &str) -> io::Result<Option<String>> {
        Ok(self.0.lock().unwrap().get(key).cloned())
    }

    fn save(&self, key: &str, record: &str) -> io::Result<()> {
        self.0.lock().unwrap().insert(key.into(), record.into());
        Ok(())
    }

    fn delete(&self, key: &str) -> io::Result<()> {
        self.0.lock().unwrap().remove(key);
        Ok(())
    }
}

/// A key that changed would log every user out.
#[tokio::test]
async fn a_servers_key_never_changes() {
    let store = Memory::default();
    store
        .save("My-tracker-0e7ed1b87a4490dc57308adb", FORMAT_1)
        .unwrap();
    let server = Server::http("http://127.0.0.1/mcp?team=1").name("My/tracker");
    assert!(server.oauth(person().store(store)).logout().await.unwrap());
}

#[tokio::test]
async fn a_store_of_ones_own_replaces_the_files() {
    let (setup, store) = (Setup::new(Rules::default()), Memory::default());
    let server = setup.attended().oauth(person().store(store.clone()));
    server.login().await.unwrap();
    setup.provider.expire_tokens();
    try_join_all((0..8).map(|_| call_once(server.clone())))
        .await
        .unwrap();
    let seen = setup.provider.seen();
    assert_eq!((seen.logins.len(), seen.refreshes.len()), (1, 1));
    assert!(server.logout().await.unwrap());
    assert!(store.0.lock().unwrap().is_empty() && !setup.project.store().exists());
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_can_read_the_store() {
    use std::os::unix::fs::PermissionsExt;

    let setup = Setup::logged_in(Rules::default()).await;
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(setup.project.store()), 0o700);
    let files = files_in(&setup.project.store());
    assert_eq!(Vec::from_iter(files.into_iter().map(mode)), [0o600; 2]);
}

#[tokio::test]
async fn two_names_for_one_address_are_two_accounts() {
    let setup = Setup::logged_in(Rules::default()).await;
    let other = setup.unattended().name("../other");
    assert!(call_once(other.clone()).await.unwrap_err().needs_login());
    setup.attended().name("../other").login().await.unwrap();
    assert!(setup.attended().logout().await.unwrap());
    assert!(!setup.attended().logout().await.unwrap());
    assert!(
        call_once(setup.unattended())
            .await
            .unwrap_err()
            .needs_login()
    );
    call_once(other).await.unwrap();
    assert_eq!(
        files_in(&setup.project.root).len(),
        2,
        "the config file and the store"
    );
}

#[tokio::test]
async fn a_damaged_record_is_named_and_costs_no_other_login() {
    let setup = Setup::logged_in(Rules::default()).await;
    setup.attended().name("other").login().await.unwrap();
    let (path, good) = (setup.record("demo"), setup.stored());
    let mut mistyped = good.clone();
    mistyped["logins"][0]["issued_at"] = json!("hunter2");
    let damages = [
        Vec::new(),
        good.to_string()[..60].into(),
        vec![0xff, 0, 1],
        b"[]".into(),
        mistyped.to_string().into(),
    ];
    for damage in damages {
        fs::write(&path, &damage).unwrap();
        let error = call_once(setup.attended()).await.unwrap_err();
        assert_says(&error, "is damaged");
        assert_says(&error, "cargo mcp-bindgen login demo");
        assert!(!error.to_string().contains("hunter2"));
        assert_eq!(fs::read(&path).unwrap(), damage);
        call_once(setup.unattended().name("other")).await.unwrap();
    }
    setup.attended().login().await.unwrap();
    call_once(setup.unattended()).await.unwrap();
}

#[tokio::test]
async fn a_newer_format_is_left_alone() {
    let setup = Setup::logged_in(Rules::default()).await;
    fs::write(setup.record("demo"), r#"{"format":2}"#).unwrap();
    assert_says(
        call_once(setup.attended()).await.unwrap_err(),
        "upgrade mcp-bindgen",
    );
    assert_says(
        setup.attended().login().await.unwrap_err(),
        "upgrade mcp-bindgen",
    );
    assert_eq!(setup.stored(), json!({ "format": 2 }));
}

#[tokio::test]
async fn an_unusable_store_fails_before_a_person_is_asked() {
    let setup = Setup::new(Rules::default());
    setup.project.write("store", "a file");
    assert_says(
        setup.attended().login().await.unwrap_err(),
        "the token store failed",
    );
    assert!(setup.provider.seen().logins.is_empty());
}

/// Keeps every field of every event.
struct Log(Arc<Mutex<String>>);

impl Subscriber for Log {
    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| {
            let line = format!("{value:?}\n");
            *self.0.lock().unwrap() += &line;
        });
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[tokio::test]
async fn no_code_token_or_secret_is_logged() {
    let log = Arc::default();
    tracing::subscriber::set_global_default(Log(Arc::clone(&log))).unwrap();
    let setup = Setup::logged_in(Rules {
        issues_secrets: true,
        ..Rules::default()
    })
    .await;
    setup.provider.expire_tokens();
    call_once(setup.attended()).await.unwrap();
    let (log, secrets) = (log.lock().unwrap().clone(), setup.provider.seen().secrets);
    assert!(!log.is_empty() && secrets.len() == 6);
    assert_eq!(secrets.iter().find(|secret| log.contains(*secret)), None);
}
