//! Getting a first token.

use std::io;
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use futures::future::{join_all, try_join_all};
use mcp_bindgen::__private::{DeclaredServer, SpecBuilder};
use mcp_bindgen::{Connection, ErrorKind, OAuth, Server, json};
use mcp_bindgen_auth_tests::{CLIENT_ID, CLIENT_SECRET, Provider, Rules, approve, get, visit};
use test_servers::{Era, Event, Spec, TestServer, eventually};

use crate::support::{Setup, assert_says, call_once, echo, free_port, person};

fn absent_person() -> OAuth {
    OAuth::new().browser(|_| async { io::Result::Ok(None) })
}

#[tokio::test]
async fn racing_callers_share_one_login_and_the_next_run_needs_none() {
    for (era, is_sse) in [
        (Era::Modern, false),
        (Era::Legacy, false),
        (Era::Legacy, true),
    ] {
        let Setup { provider, project } =
            Setup::around(Provider::serving(Spec::new().era(era), Rules::default()));
        let server = if is_sse {
            Server::sse(provider.server.sse_url())
        } else {
            Server::http(provider.url())
        };
        let server = server.oauth(person().store_dir(project.store()));
        let connection = Connection::new(server.clone());
        try_join_all((0..16).map(|_| echo(&connection)))
            .await
            .unwrap();
        call_once(server.clone().oauth(OAuth::new().interactive(false)))
            .await
            .unwrap();
        let seen = provider.seen();
        assert_eq!(
            (seen.registrations, seen.logins.len(), seen.refreshes.len()),
            (1, 1, 0)
        );
        assert_eq!(seen.logins[0]["scope"], "read");
        assert_eq!(provider.server.runs("echo"), 17);
        server.login().await.unwrap();
    }
}

#[tokio::test]
async fn without_a_person_a_call_fails_with_the_command_to_run() {
    let setup = Setup::new(Rules::default());
    let server = setup.server(person().interactive(false));
    let error = call_once(server.clone()).await.unwrap_err();
    assert!(error.needs_login() && error.kind() == ErrorKind::Auth && !error.may_have_run());
    let store = setup.project.store();
    assert_says(
        error,
        &format!(
            "run `cargo mcp-bindgen login demo --oauth-store {}`",
            store.display()
        ),
    );
    assert_says(
        call_once(server.clone().name("it's; x")).await.unwrap_err(),
        r"login 'it'\''s; x' --",
    );
    assert!(server.login().await.unwrap_err().needs_login());
    assert_eq!(setup.provider.seen().registrations, 0);
}

#[tokio::test]
async fn a_server_that_was_not_declared_with_oauth_says_so() {
    let provider = Provider::start(Rules::default());
    let server = Server::http(provider.url()).oauth_overrides(person());
    let error = call_once(server.clone()).await.unwrap_err();
    assert!(error.needs_login());
    assert_says(error, r#"`auth = "oauth"`"#);
    assert!(
        !call_once(server.clone().bearer("stale"))
            .await
            .unwrap_err()
            .needs_login()
    );
    for server in [server, Server::stdio("never-run")] {
        assert_says(server.login().await.unwrap_err(), "does not use OAuth");
    }
}

#[tokio::test]
async fn a_declared_client_uses_its_secret_and_port_and_stores_no_secret() {
    let setup = Setup::new(Rules {
        no_registration: true,
        hides_pkce: true,
        ..Rules::default()
    });
    let (url, port, store) = (setup.provider.url(), free_port(), setup.project.store());
    let oauth = json!({
        "client_id": "${NEVER_SET_ID:-known-client}",
        "client_secret": CLIENT_SECRET,
        "callback_port": port,
        "scopes": ["read", "extra"],
        "store": store,
    });
    let declared = DeclaredServer {
        name: "demo",
        spec: SpecBuilder::default().url(url.into()).oauth(oauth),
        ..DeclaredServer::default()
    };
    let declared = declared.server();
    call_once(declared.clone().oauth_overrides(person()))
        .await
        .unwrap();
    let login = &setup.provider.seen().logins[0];
    assert_eq!(
        login["redirect_uri"],
        format!("http://127.0.0.1:{port}/callback")
    );
    assert_eq!(login["scope"], "read extra");
    assert!(!setup.stored().to_string().contains(CLIENT_SECRET));
    setup.provider.expire_tokens();
    call_once(declared.oauth_overrides(OAuth::new().interactive(false)))
        .await
        .unwrap();
}

#[tokio::test]
async fn a_metadata_url_is_the_client_id_where_the_server_takes_one() {
    const DOCUMENT: &str = "https://app.example/client.json";
    for (takes_metadata_urls, id) in [(true, DOCUMENT), (false, "client-1")] {
        let setup = Setup::new(Rules {
            takes_metadata_urls,
            ..Rules::default()
        });
        let connection = Connection::new(setup.server(person().client_metadata_url(DOCUMENT)));
        echo(&connection).await.unwrap();
        setup.provider.expire_tokens();
        echo(&connection).await.unwrap();
        assert_eq!(setup.provider.seen().refreshes[0]["client_id"], id);
    }
}

#[tokio::test]
async fn a_login_that_cannot_work_says_why() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let rules = Rules::default;
    let returning = |address: &'static str| {
        OAuth::new().browser(move |_| async move { io::Result::Ok(Some(address.into())) })
    };
    let cases = [
        (
            Rules {
                no_registration: true,
                ..rules()
            },
            person(),
            "give its `client_id`",
        ),
        (
            Rules {
                hides_pkce: true,
                ..rules()
            },
            person(),
            "does not advertise PKCE",
        ),
        (
            Rules {
                denies: true,
                ..rules()
            },
            person(),
            "not approved: access_denied",
        ),
        (
            Rules {
                is_down: true,
                ..rules()
            },
            person(),
            "HTTP 503",
        ),
        (
            rules(),
            person().client_id(CLIENT_ID).client_secret("wrong"),
            "invalid_client",
        ),
        (
            rules(),
            person().client_secret("alone"),
            "needs a `client_id`",
        ),
        (
            rules(),
            person().client_credentials(),
            "need a `client_id` and a `client_secret`",
        ),
        (
            rules(),
            person().callback_port(port),
            "cannot listen for the browser",
        ),
        (
            rules(),
            person().redirect_uri("callback"),
            "`redirect_uri` is not a URL",
        ),
        (
            rules(),
            absent_person().redirect_uri("app:/back"),
            "not on this machine",
        ),
        (
            rules(),
            absent_person().login_timeout(Duration::from_millis(50)),
            "within 50ms",
        ),
        (
            rules(),
            returning("/callback?code=a&state=b"),
            "not the answer to this login",
        ),
        (
            rules(),
            OAuth::new().browser(|_| async { Err("no screen") }),
            "failed: no screen",
        ),
    ];
    for (rules, oauth, expected) in cases {
        let setup = Setup::new(rules);
        assert_says(setup.server(oauth).login().await.unwrap_err(), expected);
        assert!(!setup.attended().logout().await.unwrap());
    }
}

#[tokio::test]
async fn the_listener_refuses_a_wrong_state_and_keeps_waiting() {
    let setup = Setup::new(Rules::default());
    let oauth = OAuth::new().browser(|page| async move {
        let redirect = approve(&page)?;
        let base = redirect.split('?').next().unwrap();
        let _idle = TcpStream::connect(base.split('/').nth(2).unwrap())?;
        for query in [
            "",
            "?code=forged",
            "?code=forged&state=wrong",
            "?error=access_denied&state=wrong",
        ] {
            assert_eq!(get(&format!("{base}{query}"))?.status, 400);
        }
        get(&redirect).map(|_| None)
    });
    call_once(setup.server(oauth)).await.unwrap();
}

#[tokio::test]
async fn a_program_can_carry_the_redirect_itself() {
    let setup = Setup::new(Rules::default());
    let oauth = OAuth::new().browser(|page| async move { approve(&page).map(Some) });
    call_once(setup.server(oauth.redirect_uri("app:/back")))
        .await
        .unwrap();
    assert_eq!(setup.provider.seen().logins[0]["redirect_uri"], "app:/back");
}

#[tokio::test]
async fn dropping_a_login_frees_its_port() {
    let (setup, port) = (Setup::new(Rules::default()), free_port());
    let server = setup.server(absent_person().callback_port(port));
    tokio::select! {
        outcome = server.login() => panic!("{outcome:?}"),
        () = eventually("the listener", || setup.provider.seen().registrations == 1) => {}
    }
    eventually("the port", || {
        TcpListener::bind(("127.0.0.1", port)).is_ok()
    })
    .await;
}

/// Eleven seconds outlast rmcp's fixed limit on a handshake's first request.
#[tokio::test]
async fn a_slow_person_outlasts_every_deadline() {
    let attempt = async |era, denies| {
        let rules = Rules {
            denies,
            ..Rules::default()
        };
        let setup = Setup::around(Provider::serving(Spec::new().era(era), rules));
        let oauth = OAuth::new().browser(|page| async move {
            tokio::time::sleep(Duration::from_secs(11)).await;
            visit(&page).map(|_| None)
        });
        let limit = Duration::from_secs(8);
        let connection = Connection::new(setup.server(oauth).timeout(limit).connect_timeout(limit));
        let outcome = echo(&connection).await;
        assert_eq!(setup.provider.seen().logins.len(), 1);
        outcome.map(|_| connection.era().unwrap())
    };
    let (both, legacy, denied) = tokio::join!(
        attempt(Era::Both, false),
        attempt(Era::Legacy, false),
        attempt(Era::Both, true)
    );
    assert_eq!(both.unwrap(), mcp_bindgen::Era::Modern);
    assert_eq!(legacy.unwrap(), mcp_bindgen::Era::Legacy);
    assert_says(denied.unwrap_err(), "access_denied");
}

#[tokio::test]
async fn a_missing_scope_is_asked_for_with_the_old_ones() {
    let setup = Setup::new(Rules::default());
    let connection = Connection::new(setup.attended());
    try_join_all((0..8).map(|_| connection.call("write", json!({}))))
        .await
        .unwrap();
    let scopes: Vec<_> = setup
        .provider
        .seen()
        .logins
        .iter()
        .map(|it| it["scope"].clone())
        .collect();
    assert_eq!(scopes, ["read", "read write"]);
    assert_eq!(setup.provider.server.runs("write"), 8);
}

#[tokio::test]
async fn the_next_login_asks_for_the_scope_that_an_unattended_program_lacked() {
    let setup = Setup::logged_in(Rules::default()).await;
    let connection = Connection::new(setup.unattended());
    let error = connection.call("write", json!({})).await.unwrap_err();
    assert!(error.needs_login());
    assert_says(error, "the scope `write`");
    echo(&connection).await.unwrap();
    setup.attended().login().await.unwrap();
    connection.call("write", json!({})).await.unwrap();
}

#[tokio::test]
async fn a_person_is_not_asked_again_and_again() {
    let cases = [
        (
            Rules {
                withholds_write: true,
                ..Rules::default()
            },
            2,
            "was not given",
        ),
        (
            Rules {
                refuses_all: true,
                ..Rules::default()
            },
            1,
            "has just issued",
        ),
    ];
    for (rules, logins, expected) in cases {
        let setup = Setup::new(rules);
        let connection = Connection::new(setup.attended());
        for _ in 0..3 {
            assert_says(
                connection.call("write", json!({})).await.unwrap_err(),
                expected,
            );
        }
        assert_eq!(setup.provider.seen().logins.len(), logins);
    }

    let setup = Setup::new(Rules {
        denies: true,
        ..Rules::default()
    });
    let connection = Connection::new(setup.attended());
    for outcome in join_all((0..16).map(|_| echo(&connection))).await {
        assert!(outcome.unwrap_err().needs_login());
    }
    assert_eq!(setup.provider.seen().logins.len(), 1);
}

#[tokio::test]
async fn a_service_needs_no_person_and_stores_only_its_issuer() {
    let setup = Setup::new(Rules::default());
    let oauth = OAuth::new()
        .client_id(CLIENT_ID)
        .client_secret(CLIENT_SECRET)
        .client_credentials();
    let connection = Connection::new(setup.server(oauth.interactive(false)));
    for tool in ["echo", "echo", "write"] {
        try_join_all((0..8).map(|_| connection.call(tool, json!({}))))
            .await
            .unwrap();
        if setup.provider.seen().service_logins.len() == 1 {
            setup.provider.expire_tokens();
        }
    }
    let scopes: Vec<_> = setup
        .provider
        .seen()
        .service_logins
        .iter()
        .map(|it| it["scope"].clone())
        .collect();
    assert_eq!(scopes, ["read", "read", "read write"]);
    let issuers = json!({ CLIENT_ID: setup.provider.issuer() });
    assert_eq!(
        setup.stored(),
        json!({ "format": 1, "logins": [], "issuers": issuers })
    );
}

#[tokio::test]
async fn credentials_stay_with_their_origin() {
    let elsewhere = TestServer::http(Spec::new());
    let setup = Setup::logged_in(Rules::default()).await;
    setup
        .provider
        .change(|rules| rules.token_redirect = Some(elsewhere.url()));
    setup.provider.expire_tokens();
    let server = setup.attended().header("X-Key", "for the server");
    assert_says(call_once(server.clone()).await.unwrap_err(), "not followed");
    assert_says(server.login().await.unwrap_err(), "not followed");
    assert!(
        !setup
            .provider
            .seen()
            .issuer_headers
            .contains(&"x-key".to_owned())
    );

    let moved = test_servers::Act::refusal(307, &[("location", &elsewhere.url())], "");
    let setup = Setup::around(Provider::serving(
        Spec::new().on("echo", [moved]),
        Rules::default(),
    ));
    assert_says(call_once(setup.attended()).await.unwrap_err(), "HTTP 307");
    assert_eq!(elsewhere.count(&Event::Connected), 0);
}

#[tokio::test]
async fn end_users_never_share_the_programs_login() {
    let setup = Setup::logged_in(Rules::default()).await;
    let error = echo(&Connection::new(setup.attended()).for_user("ann"))
        .await
        .unwrap_err();
    assert_says(error, "would share one credential");
}
