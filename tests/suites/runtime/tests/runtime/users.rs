//! Tokens from a callback, and a connection for each end user.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::{StreamExt, stream};
use mcp_bindgen::{Connection, ErrorKind, Server, json};
use test_servers::{Act, Event, eventually};

use crate::support::*;

fn with_tokens(server: Server) -> Server {
    server.bearer_with(async |user: Option<String>| {
        tokio::task::yield_now().await;
        io::Result::Ok(format!("token-of-{}", user.as_deref().unwrap_or("nobody")))
    })
}

#[tokio::test]
async fn a_thousand_users_stay_within_the_pool_and_never_share_a_token_or_a_session() {
    const POOL: usize = 20;
    each(&STREAMABLE[..2], async |setup| {
        let rig = setup.start(spec());
        let connection = Connection::new(with_tokens(rig.server().max_users(POOL)));
        // Some come back after they have been evicted, and the handles are all kept.
        let visits = stream::iter((0..1000).chain(0..100)).map(async |user| {
            let own = connection.for_user(user.to_string());
            let reply = own.call("write", json!({"user": user})).await.unwrap();
            assert_eq!(reply.structured(), Some(&json!({"user": user})));
            own
        });
        let _handles: Vec<Connection> = visits.buffer_unordered(16).collect().await;

        let (calls, mut owners) = (rig.calls("write"), HashMap::new());
        assert_eq!(calls.len(), 1100);
        for call in &calls {
            let user = &call.arguments()["user"];
            assert_eq!(
                call.header("authorization").unwrap(),
                format!("Bearer token-of-{user}")
            );
            if let Some(session) = call.header("mcp-session-id") {
                assert_eq!(*owners.entry(session).or_insert(user), user);
            }
        }
        let within_pool = || owners.len() <= rig.count(&Event::SessionEnded) + POOL;
        eventually("evicted sessions to end", within_pool).await;
    })
    .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn users_of_a_stateless_server_hold_few_sockets() {
    if !in_own_process() {
        return drop(rerun(users_of_a_stateless_server_hold_few_sockets, &[]));
    }
    let rig = MODERN_HTTP[0].start_apart(spec());
    let connection = Connection::new(with_tokens(rig.server().max_users(10)));
    let users = Vec::from_iter((0..300).map(|user| connection.for_user(user.to_string())));
    for user in &users {
        works(user).await;
    }
    let open_files = || std::fs::read_dir("/proc/self/fd").unwrap().count();
    eventually("sockets to close", || open_files() < 60).await;
}

#[tokio::test]
async fn one_user_has_one_session_which_closes_when_idle() {
    let rig = LEGACY_HTTP[0].start(spec().on("write", [Act::Hold]));
    let server = rig.server().user_idle_timeout(Duration::from_millis(200));
    let connection = Connection::new(with_tokens(server));
    let held = tokio::spawn(write(&connection.for_user("ada")));
    rig.has_run("write", 1).await;
    works(&connection.for_user("ada")).await;
    assert_eq!(rig.received("initialize").len(), 1);
    rig.release();
    held.await.unwrap().unwrap();
    eventually("the idle session to end", || {
        rig.count(&Event::SessionEnded) == 1
    })
    .await;
    works(&connection.for_user("ada")).await;
}

#[tokio::test]
async fn a_full_pool_does_not_cut_off_a_call() {
    let rig = LEGACY_HTTP[0].start(spec().on("write", [Act::Hold]));
    let connection = Connection::new(with_tokens(rig.server().max_users(2)));
    let held = tokio::spawn(write(&connection.for_user("ada")));
    rig.has_run("write", 1).await;
    for user in ["bo", "cy", "di"] {
        works(&connection.for_user(user)).await;
    }
    rig.release();
    held.await.unwrap().unwrap();
}

#[tokio::test]
async fn users_do_not_share_a_list() {
    let rig = MODERN_HTTP[0].start(spec());
    let connection = Connection::new(with_tokens(rig.server()));
    assert_eq!(
        connection.for_user("ada").tools().await.unwrap().len(),
        tools().len()
    );
    rig.set_tools([]);
    assert_eq!(connection.for_user("bo").tools().await.unwrap(), []);
}

#[tokio::test]
async fn a_rotated_token_is_used_on_an_open_connection() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec());
        let version = std::sync::Arc::new(AtomicUsize::new(1));
        let current = version.clone();
        let connection = Connection::new(rig.server().bearer_with(move |user| {
            assert_eq!(user, None);
            std::future::ready(io::Result::Ok(format!(
                "v{}",
                current.load(Ordering::SeqCst)
            )))
        }));
        works(&connection).await;
        version.store(2, Ordering::SeqCst);
        write(&connection).await.unwrap();
        assert_eq!(
            rig.calls("write")[0].header("authorization"),
            Some("Bearer v2")
        );
    })
    .await;
}

#[tokio::test]
async fn a_failed_callback_is_an_auth_error_and_nothing_is_sent() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec());
        let sealed = async |_| Err::<String, _>(io::Error::other("the vault is sealed"));
        let connection = Connection::new(rig.server().bearer_with(sealed)).for_user("ada");
        assert!(!fails(write(&connection).await, ErrorKind::Auth, &["sealed"]).may_have_run());
        assert_eq!(rig.count(&Event::Connected), 0);
    })
    .await;
}

#[tokio::test]
async fn a_credential_that_all_users_would_share_is_refused_unless_it_is_meant() {
    let (http, stdio) = (HTTP[0].start(spec()), STDIO[0].start(spec()));
    let keyed = Server::http(http.url() + "?token=s3cr3t-1").header("X-Api-Key", "s3cr3t-2");
    let child = (stdio.server().env("GITHUB_PAT", "s3cr3t-3"))
        .env("DB", "postgres://me:s3cr3t-4@db.test")
        .args(["--api-key=s3cr3t-5"]);
    works(&Connection::new(keyed.clone().name("no users"))).await;
    let fixed = http.server().bearer("s3cr3t-6");
    for (server, shared) in [
        (
            with_tokens(keyed.clone()),
            "the header `X-Api-Key`, the address's query",
        ),
        (
            child.clone(),
            "the variable `GITHUB_PAT`, the variable `DB`, an argument",
        ),
        (fixed.clone(), "one credential"),
    ] {
        let refused = write(&Connection::new(server).for_user("ada")).await;
        let error = fails(refused, ErrorKind::Config, &[shared, "`share_credentials`"]);
        assert!(!format!("{error:?}").contains("s3cr3t"), "{error:?}");
    }
    assert_eq!((http.runs("write"), stdio.runs("write")), (0, 0));
    for server in [
        with_tokens(keyed).share_credentials(true),
        child.share_credentials(true),
        fixed.share_credentials(true),
        with_tokens(http.server().header("X-Region", "eu")),
        stdio.server().env("NODE_PATH", "lib"),
    ] {
        let connection = Connection::new(server);
        for user in ["ada", "bo"] {
            works(&connection.for_user(user)).await;
        }
    }
}
