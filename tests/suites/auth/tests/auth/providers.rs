//! Providers as they really behave.

use mcp_bindgen::{ErrorKind, Server, Value, json};
use mcp_bindgen_auth_tests::{CLIENT_ID, Rules};

use crate::support::{Setup, assert_says, call_once, known_client, person, service};

/// Logs in, and refreshes in a later run.
async fn assert_works(setup: &Setup, server: Server) {
    call_once(server.clone()).await.unwrap();
    setup.provider.expire_tokens();
    call_once(server).await.unwrap();
    assert_eq!(setup.provider.seen().logins.len(), 1);
}

#[tokio::test]
async fn an_issuer_is_found_however_its_server_names_it() {
    let cases = [
        ("/", ""),
        ("", "/"),
        ("/acme/v2.0/", "/acme/v2.0"),
        ("/acme/v2.0", "/acme/v2.0/"),
        ("/.well-known/oauth-authorization-server", ""),
        ("/acme/v2.0/.well-known/openid-configuration", "/acme/v2.0"),
        ("/organizations/v2.0", "/{tenantid}/v2.0"),
    ];
    for (named, published) in cases {
        let setup = Setup::new(Rules::default());
        let issuer = setup.provider.issuer();
        setup.provider.change(|rules| {
            rules.other_issuer = Some(format!("{issuer}{named}"));
            rules.metadata_fields = json!({ "issuer": format!("{issuer}{published}") });
        });
        assert_works(&setup, setup.server(known_client())).await;
        setup.server(known_client()).logout().await.unwrap();
        assert_eq!(setup.provider.seen().revocations.len(), 2, "{named}");
    }
}

#[tokio::test]
async fn a_resource_is_sent_as_it_is_published_with_or_without_a_slash() {
    for (called, published) in [("/mcp", "/mcp/"), ("/mcp", "/"), ("/mcp?team=1", "/mcp")] {
        let setup = Setup::new(Rules::default());
        let resource = setup.resource() + published;
        setup.provider.change(|rules| {
            rules.resource_fields = json!({ "resource": resource });
            rules.other_resource = Some(resource.clone());
        });
        let server = Server::http(setup.resource() + called);
        assert_works(
            &setup,
            server.oauth(person().store_dir(setup.project.store())),
        )
        .await;
        assert_eq!(setup.provider.seen().logins[0]["resource"], resource);
    }
}

#[tokio::test]
async fn malformed_metadata_that_a_login_does_not_need_is_ignored() {
    let setup = Setup::new(Rules {
        metadata_fields: json!({ "scopes_supported": "a b", "jwks_uri": 7, "response_types_supported": null }),
        ..Rules::default()
    });
    let fields = json!({ "resource": null, "authorization_servers": setup.provider.issuer(), "scopes_supported": {} });
    setup.provider.change(|rules| {
        rules.resource_fields = fields;
        rules.other_resource = Some(setup.provider.server.url());
    });
    assert_works(&setup, setup.attended()).await;
}

#[tokio::test]
async fn a_token_answer_is_read_in_every_plain_form() {
    let cases = [
        (
            json!({ "expires_in": 3599.0, "scope": ["read", "b"] }),
            Some(3599),
            "read b",
        ),
        (
            json!({ "expires_in": "3599.5", "scope": "read,b" }),
            Some(3599),
            "read b",
        ),
        (
            json!({ "expires_in": 0, "scope": null, "token_type": null }),
            None,
            "read",
        ),
        (
            json!({ "expires_in": -1, "scope": [], "token_type": "bot" }),
            None,
            "read",
        ),
        (
            json!({ "expires_in": null, "id_token": 7, "error": null }),
            None,
            "read",
        ),
    ];
    for (token_fields, life, scopes) in cases {
        let setup = Setup::new(Rules {
            token_fields,
            ..Rules::default()
        });
        assert_works(&setup, setup.attended()).await;
        let login = &setup.stored()["logins"][0];
        let issued_at = login["issued_at"].as_u64().unwrap();
        assert_eq!(login["expires_at"].as_u64().map(|at| at - issued_at), life);
        assert_eq!(login["scopes"], scopes.split(' ').collect::<Value>());
    }
}

#[tokio::test]
async fn the_auth_method_of_a_registration_is_used_from_the_first_request_on() {
    for method in ["client_secret_basic", "client_secret_post"] {
        let setup = Setup::new(Rules {
            issues_secrets: true,
            auth_method: Some(method),
            registration_fields: json!({ "token_endpoint_auth_method": method }),
            ..Rules::default()
        });
        assert_works(&setup, setup.attended()).await;
        assert_eq!(setup.provider.seen().token_requests.len(), 2, "{method}");
    }
}

#[tokio::test]
async fn the_auth_method_of_a_known_client_is_given_or_published_or_found_once() {
    let post = "client_secret_post";
    let published = json!({ "token_endpoint_auth_methods_supported": [post] });
    let cases = [
        (
            known_client().token_endpoint_auth_method(post),
            Value::Null,
            2,
        ),
        (known_client(), published, 2),
        (known_client(), Value::Null, 3),
    ];
    for (oauth, metadata_fields, requests) in cases {
        let setup = Setup::new(Rules {
            auth_method: Some(post),
            metadata_fields,
            ..Rules::default()
        });
        assert_works(&setup, setup.server(oauth)).await;
        assert_eq!(setup.provider.seen().token_requests.len(), requests);
    }
}

#[tokio::test]
async fn the_scopes_of_a_challenge_join_the_configured_ones() {
    let setup = Setup::new(Rules::default());
    call_once(setup.server(service().scopes(["extra"])))
        .await
        .unwrap();
    call_once(setup.server(person().scopes(["extra"])))
        .await
        .unwrap();
    let seen = setup.provider.seen();
    assert_eq!(
        [&seen.service_logins[0]["scope"], &seen.logins[0]["scope"]],
        ["extra read"; 2]
    );
}

#[tokio::test]
async fn the_resource_can_be_left_out_or_replaced() {
    for resource in [None, Some("api://app")] {
        for is_configured in [false, true] {
            let setup = Setup::new(Rules {
                refuses_resource: resource.is_none(),
                other_resource: resource.map(String::from),
                ..Rules::default()
            });
            assert_says(
                call_once(setup.server(service())).await.unwrap_err(),
                "set `resource`",
            );
            setup
                .provider
                .change(|rules| rules.resource_fields = json!({ "resource": "api://app" }));
            let server = match (is_configured, resource) {
                (false, None) => setup.server(person().resource(false)),
                (false, Some(resource)) => setup.server(person().resource(resource)),
                (true, None) => setup.configured(&json!({ "resource": false })),
                (true, Some(resource)) => setup.configured(&json!({ "resource": resource })),
            };
            assert_works(&setup, server).await;
            let seen = setup.provider.seen();
            assert_eq!(seen.logins[0].get("resource").map(String::as_str), resource);
        }
    }
}

#[tokio::test]
async fn params_reach_the_authorization_request_or_else_the_token_request() {
    let params = [("access_type", "offline"), ("hint", "a b&state=c")];
    let setup = Setup::new(Rules::default());
    setup.server(person().params(params)).login().await.unwrap();
    let entry = json!({ "params": { "access_type": "offline", "hint": "a b&state=c" } });
    setup.configured(&entry).login().await.unwrap();
    setup
        .server(service().params(params))
        .login()
        .await
        .unwrap();
    let seen = setup.provider.seen();
    for request in [&seen.logins[0], &seen.logins[1], &seen.service_logins[0]] {
        assert_eq!(params.map(|(name, _)| (name, &*request[name])), params);
    }
    assert!(!seen.token_requests[0].contains_key("access_type"));
}

#[tokio::test]
async fn a_wrong_setting_is_named_before_anything_is_sent() {
    let setup = Setup::new(Rules::default());
    let cases = [
        (
            json!({ "params": { "state": "fixed" } }),
            "`params` cannot set `state`",
        ),
        (json!({ "issuer": "id.example" }), "`issuer` is not a URL"),
        (
            json!({ "token_endpoint_auth_method": "tls" }),
            "`token_endpoint_auth_method` must be",
        ),
        (json!({ "grant": "password" }), "`grant` takes"),
        (json!({ "grant": "jwt_bearer" }), "needs an `assertion`"),
        (json!({ "id_token": "hunter2" }), "needs an `idp_issuer`"),
        (
            json!({ "client_id": CLIENT_ID, "client_secret": "a", "private_key": "b" }),
            "not both",
        ),
    ];
    for (oauth, expected) in cases {
        let error = call_once(setup.configured(&oauth)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_says(error, expected);
    }
    assert_eq!(
        setup.provider.server.count(&test_servers::Event::Connected),
        0
    );
}

#[tokio::test]
async fn a_firewall_that_refuses_an_ip_address_gets_localhost() {
    let setup = Setup::new(Rules {
        refuses_ip_redirects: true,
        ..Rules::default()
    });
    assert_works(&setup, setup.attended()).await;
    assert_says(
        &setup.provider.seen().logins[0]["redirect_uri"],
        "http://localhost:",
    );
}
