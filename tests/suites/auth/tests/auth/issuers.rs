//! A secret or a token goes only to the issuer and the resource that it belongs to.

use mcp_bindgen::{Connection, OAuth, json};
use mcp_bindgen_auth_tests::{CLIENT_ID, Provider, Rules};

use crate::support::{Setup, assert_says, call_once, echo, known_client, person, service};

/// Has the server name a new issuer, which would take the same client and resource.
fn move_logins(setup: &Setup) -> Provider {
    let other = Provider::start(Rules {
        other_resource: Some(setup.resource()),
        ..Rules::default()
    });
    setup
        .provider
        .change(|rules| rules.other_issuer = Some(other.issuer()));
    setup.provider.expire_tokens();
    other
}

#[track_caller]
fn assert_got_nothing(provider: &Provider) {
    let seen = provider.seen();
    assert!(
        seen.token_requests.is_empty() && seen.logins.is_empty() && seen.revocations.is_empty(),
        "{seen:?}"
    );
}

fn workload() -> OAuth {
    known_client().jwt_bearer(|_| async { std::io::Result::Ok("assertion-of-a-workload".into()) })
}

#[tokio::test]
async fn a_credential_stays_with_the_first_issuer_until_logout() {
    for oauth in [service(), workload(), known_client()] {
        let setup = Setup::new(Rules::default());
        let server = setup.server(oauth);
        let running = Connection::new(server.clone());
        echo(&running).await.unwrap();
        let other = move_logins(&setup);

        assert_says(echo(&running).await.unwrap_err(), "log out first");
        assert_says(
            call_once(server.clone()).await.unwrap_err(),
            "log out first",
        );
        assert_says(server.login().await.unwrap_err(), "log out first");
        assert!(server.logout().await.unwrap());
        assert_got_nothing(&other);
        server.login().await.unwrap();
        assert_eq!(other.seen().token_requests.len(), 1);
    }
}

#[tokio::test]
async fn a_login_that_failed_binds_the_secret_too() {
    for oauth in [service(), known_client()] {
        let setup = Setup::new(Rules {
            is_down: true,
            ..Rules::default()
        });
        let server = setup.server(oauth);
        assert_says(server.login().await.unwrap_err(), "HTTP 503");
        let other = move_logins(&setup);
        assert_says(server.login().await.unwrap_err(), "log out first");
        assert_got_nothing(&other);
    }
}

#[tokio::test]
async fn a_service_with_no_usable_store_works_and_remembers_while_it_runs() {
    let setup = Setup::new(Rules::default());
    setup.project.write("store", "a file");
    let server = setup.server(service()).name("storeless");
    call_once(server.clone()).await.unwrap();
    let other = move_logins(&setup);
    assert_says(call_once(server).await.unwrap_err(), "is registered with");
    assert_got_nothing(&other);
}

#[tokio::test]
async fn a_damaged_record_does_not_free_a_services_secret() {
    let setup = Setup::new(Rules::default());
    call_once(setup.server(service())).await.unwrap();
    std::fs::write(setup.record("demo"), "{").unwrap();
    let other = move_logins(&setup);
    assert_says(
        call_once(setup.server(service())).await.unwrap_err(),
        "is damaged",
    );
    assert_got_nothing(&other);
}

#[tokio::test]
async fn a_given_issuer_holds_from_the_first_use_and_needs_no_store() {
    let setup = Setup::new(Rules::default());
    let issuer = format!("{}/", setup.provider.issuer());
    call_once(setup.server(service().issuer(&issuer)))
        .await
        .unwrap();
    assert!(!setup.project.store().exists());

    let other = move_logins(&setup);
    let servers = [service(), known_client(), person()].map(|it| setup.server(it.issuer(&issuer)));
    for server in servers
        .into_iter()
        .chain([setup.configured(&json!({ "issuer": issuer }))])
    {
        assert_says(
            call_once(server).await.unwrap_err(),
            &format!("its `issuer` is {issuer}"),
        );
    }
    assert_got_nothing(&other);
    assert_eq!(other.seen().registrations, 0);
}

#[tokio::test]
async fn of_several_issuers_the_clients_own_is_taken() {
    for oauth in [service(), known_client()] {
        let setup = Setup::new(Rules::default());
        call_once(setup.server(oauth.clone())).await.unwrap();
        let other = move_logins(&setup);
        let both = json!({ "authorization_servers": [other.issuer(), setup.provider.issuer()] });
        setup.provider.change(|rules| rules.resource_fields = both);
        call_once(setup.server(oauth)).await.unwrap();
        assert_got_nothing(&other);
    }
}

#[tokio::test]
async fn metadata_that_claims_to_be_the_clients_issuer_is_refused() {
    for oauth in [service(), known_client()] {
        let setup = Setup::new(Rules::default());
        call_once(setup.server(oauth.clone())).await.unwrap();
        let other = move_logins(&setup);
        other.change(|rules| rules.metadata_fields = json!({ "issuer": setup.provider.issuer() }));
        let error = call_once(setup.server(oauth)).await.unwrap_err();
        assert_says(&error, "gives its issuer as");
        assert_says(&error, "`auth_server_metadata_url`");
        assert_got_nothing(&other);
    }
}

#[tokio::test]
async fn a_new_issuers_secret_never_goes_to_the_old_one() {
    let setup = Setup::new(Rules::default());
    setup.server(known_client()).login().await.unwrap();
    let other = move_logins(&setup);
    setup
        .server(known_client().issuer(other.issuer()))
        .login()
        .await
        .unwrap();

    setup.provider.change(|rules| rules.other_issuer = None);
    let server = setup.server(known_client());
    assert_says(
        call_once(server.clone()).await.unwrap_err(),
        "log out first",
    );
    server.logout().await.unwrap();
    let seen = setup.provider.seen();
    assert_eq!((seen.token_requests.len(), seen.revocations.len()), (1, 0));
    assert_eq!(other.seen().revocations.len(), 2);
}

#[tokio::test]
async fn a_given_token_endpoint_is_the_only_one_that_gets_the_secret() {
    let setup = Setup::new(Rules::default());
    let other = move_logins(&setup);
    let server = setup.configured(&json!({
        "grant": "client_credentials",
        "client_id": CLIENT_ID,
        "token_url": format!("{}/token", setup.provider.issuer()),
    }));
    call_once(server.oauth(service())).await.unwrap();
    assert_got_nothing(&other);
}

#[tokio::test]
async fn a_server_cannot_ask_for_the_token_of_another() {
    let setup = Setup::new(Rules::default());
    let own = setup.resource();
    for resource in [
        "https://other.example/mcp".into(),
        format!("{own}/other"),
        format!("{own}/m"),
        "api://app".into(),
    ] {
        setup
            .provider
            .change(|rules| rules.resource_fields = json!({ "resource": resource }));
        for oauth in [service(), person()] {
            let error = call_once(setup.server(oauth)).await.unwrap_err();
            assert_says(&error, &format!("is for the resource `{resource}`"));
            assert_says(&error, "set `resource`");
        }
    }
    assert_got_nothing(&setup.provider);
}

#[tokio::test]
async fn declared_headers_go_to_all_of_the_servers_origin_and_no_further() {
    let setup = Setup::new(Rules {
        access_header: Some("x-access-key"),
        ..Rules::default()
    });
    call_once(setup.attended().header("X-Access-Key", "door"))
        .await
        .unwrap();
    let headers = setup.provider.seen().issuer_headers;
    assert!(!headers.is_empty() && !headers.contains(&"x-access-key".to_owned()));
}

#[tokio::test]
async fn a_given_token_endpoints_tokens_are_revoked_only_beside_it() {
    for is_beside in [true, false] {
        let (setup, other) = (
            Setup::new(Rules::default()),
            Provider::start(Rules::default()),
        );
        let revoker = if is_beside { &setup.provider } else { &other };
        let published = json!({ "revocation_endpoint": format!("{}/revoke", revoker.issuer()) });
        setup
            .provider
            .change(|rules| rules.metadata_fields = published);
        let token_url = format!("{}/token", setup.provider.issuer());
        let server = setup
            .configured(&json!({ "token_url": token_url }))
            .oauth(known_client());
        server.login().await.unwrap();
        assert!(server.logout().await.unwrap());
        assert_got_nothing(&other);
        assert_eq!(setup.provider.seen().revocations.is_empty(), !is_beside);
    }
}
