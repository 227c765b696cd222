//! Ending a login.

use mcp_bindgen::{Connection, json};
use mcp_bindgen_auth_tests::{Provider, Rules};

use crate::support::{Setup, call_once, echo, known_client, person};

#[tokio::test]
async fn both_tokens_are_revoked_as_the_client_that_got_them() {
    for (oauth, issues_secrets) in [(person(), false), (person(), true), (known_client(), false)] {
        let setup = Setup::new(Rules {
            issues_secrets,
            ..Rules::default()
        });
        let server = setup.server(oauth.clone());
        server.login().await.unwrap();
        let running = Connection::new(setup.server(oauth.interactive(false)));
        echo(&running).await.unwrap();
        let login = setup.stored()["logins"][0].clone();

        assert!(server.logout().await.unwrap());
        let revocations = setup.provider.seen().revocations;
        let kinds = Vec::from_iter(revocations.iter().map(|it| &it["token_type_hint"]));
        assert_eq!(kinds, ["refresh_token", "access_token"]);
        assert!(
            revocations
                .iter()
                .all(|it| login[&it["token_type_hint"]] == it["token"])
        );
        assert!(echo(&running).await.unwrap_err().needs_login());
    }
}

#[tokio::test]
async fn tokens_are_revoked_at_their_issuer_whichever_the_server_names_by_now() {
    let (setup, other) = (
        Setup::logged_in(Rules::default()).await,
        Provider::start(Rules::default()),
    );
    setup
        .provider
        .change(|rules| rules.other_issuer = Some(other.issuer()));
    assert!(setup.attended().logout().await.unwrap());
    assert_eq!(setup.provider.seen().revocations.len(), 2);
    assert!(other.seen().revocations.is_empty());
}

#[tokio::test]
async fn a_login_is_deleted_even_if_it_cannot_be_revoked() {
    let changes: [fn(&mut Rules); 2] = [
        |rules| rules.is_down = true,
        |rules| rules.metadata_fields = json!({ "revocation_endpoint": null }),
    ];
    for change in changes {
        let setup = Setup::logged_in(Rules::default()).await;
        setup.provider.change(change);
        assert!(setup.attended().logout().await.unwrap());
        assert!(
            call_once(setup.unattended())
                .await
                .unwrap_err()
                .needs_login()
        );
    }
}
