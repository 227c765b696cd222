//! Keeping a login alive.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use mcp_bindgen::{Connection, OAuth};
use mcp_bindgen_auth_tests::{CLIENT_ID, CLIENT_SECRET, Provider, Rules};
use test_servers::{Act, Era, Spec, eventually};

use crate::support::{Setup, assert_says, call_once, echo, person};

const PROCESSES: usize = 8;

#[tokio::test]
async fn eight_processes_of_sixteen_callers_cause_one_refresh() {
    let setup = Setup::logged_in(Rules::default()).await;
    let start = |_| {
        setup
            .project
            .program("race")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let mut programs: Vec<_> = (0..PROCESSES).map(start).collect();
    for program in &mut programs {
        let mut lines = BufReader::new(program.stdout.as_mut().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "ready");
    }
    // The first refresh is kept waiting, so that the other processes reach theirs meanwhile.
    setup.provider.change(|rules| rules.holds_answers = true);
    setup.provider.expire_tokens();
    for program in &mut programs {
        writeln!(program.stdin.as_ref().unwrap()).unwrap();
    }
    eventually("a refresh", || !setup.provider.seen().refreshes.is_empty()).await;
    tokio::time::sleep(Duration::from_millis(500)).await;
    setup.provider.change(|rules| rules.holds_answers = false);
    for program in programs {
        let output = program.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    let seen = setup.provider.seen();
    assert_eq!(
        (seen.refreshes.len(), seen.replays, seen.logins.len()),
        (1, 0, 1)
    );
    assert_eq!(setup.provider.server.runs("echo"), PROCESSES * 17);

    setup.provider.expire_tokens();
    call_once(setup.unattended()).await.unwrap();
}

#[tokio::test]
async fn eight_processes_that_start_on_an_expired_token_cause_one_refresh() {
    let setup = Setup::logged_in(Rules::default()).await;
    setup.age_token(-60);
    let start = |_| setup.project.program("race").spawn().unwrap();
    for program in (0..PROCESSES).map(start).collect::<Vec<_>>() {
        let output = program.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(setup.provider.seen().refreshes.len(), 1);
}

#[tokio::test]
async fn a_running_program_refreshes_before_the_server_objects() {
    let setup = Setup::new(Rules {
        token_seconds: Some(2),
        ..Rules::default()
    });
    let connection = Connection::new(setup.attended());
    echo(&connection).await.unwrap();
    setup.provider.change(|rules| rules.token_seconds = None);
    tokio::time::sleep(Duration::from_secs(2)).await;
    echo(&connection).await.unwrap();
    let latest = setup.stored()["logins"][0].clone();
    assert_eq!(
        latest["expires_at"].as_u64(),
        latest["issued_at"].as_u64().map(|at| at + 3600)
    );
    let sent = setup.provider.server.calls("echo")[1].headers["authorization"].clone();
    assert_eq!(
        sent.strip_prefix("Bearer "),
        latest["access_token"].as_str()
    );
}

#[tokio::test]
async fn providers_quirks_survive_two_refreshes() {
    let rules = Rules::default;
    let cases = [
        (
            Rules {
                quotes_numbers: true,
                ..rules()
            },
            true,
        ),
        (
            Rules {
                keeps_refresh_token: true,
                ..rules()
            },
            true,
        ),
        (
            Rules {
                issues_secrets: true,
                ..rules()
            },
            true,
        ),
        (
            Rules {
                refuses_resource_on_refresh: true,
                ..rules()
            },
            false,
        ),
    ];
    for (rules, sends_resource) in cases {
        let setup = Setup::logged_in(rules).await;
        for _ in 0..2 {
            setup.provider.expire_tokens();
            let oauth = OAuth::new()
                .interactive(false)
                .resource_on_refresh(sends_resource);
            call_once(setup.server(oauth)).await.unwrap();
        }
        assert_eq!(setup.provider.seen().refreshes.len(), 2);
    }
}

#[tokio::test]
async fn a_revoked_login_is_tried_once_and_then_needs_a_person() {
    for refuses_with_ok in [false, true] {
        let setup = Setup::logged_in(Rules {
            refuses_with_ok,
            ..Rules::default()
        })
        .await;
        setup.provider.revoke_logins();
        setup.age_token(-60);
        let connection = Connection::new(setup.unattended());
        for _ in 0..2 {
            let error = echo(&connection).await.unwrap_err();
            assert!(error.needs_login());
            assert_says(error, "expired or was revoked (invalid_grant)");
        }
        assert_eq!(setup.provider.seen().refreshes.len(), 1);
        call_once(setup.attended()).await.unwrap();
        echo(&connection).await.unwrap();
    }
}

#[tokio::test]
async fn an_outage_of_the_issuer_logs_nobody_out() {
    let setup = Setup::logged_in(Rules::default()).await;
    setup.provider.change(|rules| rules.is_down = true);
    setup.age_token(29);
    call_once(setup.attended()).await.unwrap();

    setup.age_token(-60);
    let connection = Connection::new(setup.attended());
    let error = echo(&connection).await.unwrap_err();
    assert!(!error.needs_login());
    assert_says(error, "cannot refresh the login: HTTP 503");
    setup.provider.change(|rules| rules.is_down = false);
    echo(&connection).await.unwrap();
    assert_eq!(setup.provider.seen().logins.len(), 1);
}

#[tokio::test]
async fn a_caller_who_gives_up_in_mid_refresh_loses_no_token() {
    let setup = Setup::logged_in(Rules::default()).await;
    let connection = Connection::new(setup.unattended());
    echo(&connection).await.unwrap();
    setup.provider.change(|rules| rules.holds_answers = true);
    setup.provider.expire_tokens();
    tokio::select! {
        outcome = echo(&connection) => panic!("{outcome:?}"),
        () = eventually("a refresh", || setup.provider.seen().refreshes.len() == 1) => {}
    }
    connection.close().await;
    setup.provider.change(|rules| rules.holds_answers = false);
    call_once(setup.unattended()).await.unwrap();
    assert_eq!(setup.provider.seen().refreshes.len(), 1);
}

#[tokio::test]
async fn a_new_issuer_gets_nothing_that_was_the_old_ones() {
    let other = Provider::start(Rules::default());
    let known = || person().client_id(CLIENT_ID).client_secret(CLIENT_SECRET);
    let setup = Setup::new(Rules::default());
    setup.server(known()).login().await.unwrap();
    setup
        .provider
        .change(|rules| rules.other_issuer = Some(other.issuer()));
    setup.provider.expire_tokens();

    assert_says(
        call_once(setup.unattended()).await.unwrap_err(),
        "moved to another authorization server",
    );
    assert_says(
        call_once(setup.server(known())).await.unwrap_err(),
        "log out first",
    );
    assert!(other.seen().issuer_headers.is_empty() && other.seen().logins.is_empty());
}

#[tokio::test]
async fn a_bare_401_for_a_forgotten_session_brings_a_new_session_and_no_login() {
    let forgotten = Act::refusal(401, &[], "Unauthorized: Session not found");
    let spec = Spec::new()
        .era(Era::Legacy)
        .on("echo", [forgotten.clone(), forgotten, Act::Normal]);
    let setup = Setup::around(Provider::serving(spec, Rules::default()));
    call_once(setup.attended()).await.unwrap();
    assert_eq!(setup.provider.server.received("initialize").len(), 2);
    assert_eq!(setup.provider.seen().logins.len(), 1);
}
