//! DPoP, private keys, and identities from elsewhere.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::try_join_all;
use mcp_bindgen::{Connection, ErrorKind, OAuth, json};
use mcp_bindgen_auth_tests::{CLIENT_ID, CLIENT_SECRET, Jwt, Provider, Rules};
use ring::rand::SystemRandom;
use ring::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, VerificationAlgorithm};
use test_servers::{Era, Spec};

use crate::support::{Setup, assert_says, call_once, echo, known_client, person, service};

#[tokio::test]
async fn a_dpop_login_outlives_new_nonces_refreshes_and_its_program() {
    for era in [Era::Modern, Era::Legacy] {
        for oauth in [person(), service()] {
            let rules = Rules {
                requires_dpop: true,
                ..Rules::default()
            };
            let setup = Setup::around(Provider::serving(Spec::new().era(era), rules));
            let connection = Connection::new(setup.server(oauth.clone()));
            for _ in 0..2 {
                try_join_all((0..8).map(|_| echo(&connection)))
                    .await
                    .unwrap();
                setup.provider.change(|rules| rules.nonce += 1);
            }
            assert_eq!(
                setup.provider.seen().token_requests.len(),
                2,
                "one for the nonce"
            );
            setup.provider.expire_tokens();
            call_once(setup.server(oauth.interactive(false)))
                .await
                .unwrap();
            assert_eq!(setup.provider.server.runs("echo"), 17);
        }
    }
}

#[tokio::test]
async fn a_provider_that_ignores_dpop_gives_a_bearer_token() {
    let setup = Setup::new(Rules::default());
    call_once(setup.server(person().dpop(true))).await.unwrap();
    assert!(
        setup
            .provider
            .seen()
            .issuer_headers
            .contains(&"dpop".to_owned())
    );
    assert_says(
        &setup.provider.server.calls("echo")[0].headers["authorization"],
        "Bearer ",
    );
}

struct Key {
    name: &'static str,
    algorithm: &'static dyn VerificationAlgorithm,
    pem: String,
    public: Vec<u8>,
}

fn keys() -> [Key; 3] {
    let random = SystemRandom::new();
    let key = |name, algorithm, pkcs8: &[u8], public: &[u8]| Key {
        name,
        algorithm,
        pem: format!(
            "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n",
            BASE64_STANDARD.encode(pkcs8)
        ),
        public: public.to_vec(),
    };
    let ecdsa = |name, algorithm, curve| {
        let pkcs8 = EcdsaKeyPair::generate_pkcs8(curve, &random).unwrap();
        let pair = EcdsaKeyPair::from_pkcs8(curve, pkcs8.as_ref(), &random).unwrap();
        key(name, algorithm, pkcs8.as_ref(), pair.public_key().as_ref())
    };
    let pkcs8 = Ed25519KeyPair::generate_pkcs8(&random).unwrap();
    let pair = Ed25519KeyPair::from_pkcs8(pkcs8.as_ref()).unwrap();
    let p256: &dyn VerificationAlgorithm = &signature::ECDSA_P256_SHA256_FIXED;
    [
        ecdsa("ES256", p256, &signature::ECDSA_P256_SHA256_FIXED_SIGNING),
        ecdsa(
            "ES384",
            &signature::ECDSA_P384_SHA384_FIXED,
            &signature::ECDSA_P384_SHA384_FIXED_SIGNING,
        ),
        key(
            "EdDSA",
            &signature::ED25519,
            pkcs8.as_ref(),
            pair.public_key().as_ref(),
        ),
    ]
}

fn keyed_service() -> OAuth {
    OAuth::new().client_id(CLIENT_ID).client_credentials()
}

#[tokio::test]
async fn a_private_key_signs_for_the_issuer_however_it_was_saved() {
    for key in keys() {
        let setup = Setup::new(Rules::default());
        setup.project.write(
            "key.pem",
            format!("\u{feff}{}", key.pem.replace('\n', "\r\n")),
        );
        let entry = json!({ "grant": "client_credentials", "clientId": CLIENT_ID, "privateKeyFile": "key.pem", "keyId": "k1" });
        let inline = |pem: String| setup.server(keyed_service().private_key(pem).key_id("k1"));
        for server in [
            setup.configured(&entry),
            inline(key.pem.clone()),
            inline(key.pem.replace('\n', "\\n")),
        ] {
            call_once(server).await.unwrap();
            let request = setup.provider.seen().token_requests.pop().unwrap();
            let jwt = Jwt::parse(&request["client_assertion"]).unwrap();
            assert!(jwt.is_signed_by(key.algorithm, &key.public));
            assert_eq!(
                jwt.header,
                json!({ "alg": key.name, "typ": "JWT", "kid": "k1" })
            );
            let claims = ["iss", "sub", "aud"].map(|name| jwt.claims[name].as_str().unwrap());
            assert_eq!(claims, [CLIENT_ID, CLIENT_ID, &setup.provider.issuer()]);
        }
    }
}

#[tokio::test]
async fn an_unusable_key_is_explained_and_not_shown() {
    let (setup, [key, ..]) = (Setup::new(Rules::default()), keys());
    let cases = [
        (keyed_service().private_key("hunter2"), "unencrypted PEM"),
        (
            keyed_service().private_key_file(setup.project.root.join("gone.pem")),
            "gone.pem",
        ),
        (
            keyed_service()
                .private_key(&key.pem)
                .signing_algorithm("RS256"),
            "not one for RS256",
        ),
        (
            keyed_service()
                .private_key(&key.pem)
                .signing_algorithm("none"),
            "must be one of",
        ),
    ];
    for (oauth, expected) in cases {
        let error = call_once(setup.server(oauth)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_says(&error, expected);
        assert!(!error.to_string().contains("hunter2"));
    }
    assert!(setup.provider.seen().token_requests.is_empty());
}

#[tokio::test]
async fn a_workloads_file_is_read_for_each_token_and_a_refusal_is_final() {
    let setup = Setup::new(Rules::default());
    let entry = json!({ "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "assertion_file": "token" });
    let connection = Connection::new(setup.configured(&entry));
    let assertions = ["assertion-1", "assertion-2", "expired"];
    let mut outcomes = Vec::new();
    for assertion in assertions {
        setup.project.write("token", format!("{assertion}\n"));
        setup.provider.expire_tokens();
        outcomes.push(echo(&connection).await);
    }
    assert_says(outcomes.pop().unwrap().unwrap_err(), "invalid_grant");
    assert!(outcomes.iter().all(Result::is_ok), "{outcomes:?}");
    let seen = setup.provider.seen();
    assert_eq!(
        Vec::from_iter(seen.token_requests.iter().map(|it| &it["assertion"])),
        assertions
    );
    assert!(seen.logins.is_empty());
}

#[tokio::test]
async fn an_id_token_goes_to_the_identity_provider_alone() {
    let (setup, idp) = (
        Setup::new(Rules::default()),
        Provider::start(Rules::default()),
    );
    let oauth = known_client()
        .token_exchange(idp.issuer(), || async {
            io::Result::Ok("id-token-of-ann".into())
        })
        .idp_client_id(CLIENT_ID)
        .idp_client_secret(CLIENT_SECRET);
    call_once(setup.server(oauth.clone())).await.unwrap();
    let exchange = &idp.seen().token_requests[0];
    let asked = ["subject_token", "audience", "resource", "scope"].map(|name| &*exchange[name]);
    assert_eq!(
        asked,
        [
            "id-token-of-ann",
            &setup.provider.issuer(),
            &setup.resource(),
            "read"
        ]
    );
    let seen = setup.provider.seen();
    assert_eq!(seen.token_requests[0]["assertion"], idp.seen().secrets[0]);
    assert!(!format!("{seen:?}").contains("id-token-of-ann"));

    let its_own = json!({ "issued_token_type": "urn:ietf:params:oauth:token-type:access_token" });
    idp.change(|rules| rules.token_fields = its_own);
    assert_says(
        call_once(setup.server(oauth)).await.unwrap_err(),
        "another kind of token",
    );
    assert_eq!(setup.provider.seen().token_requests.len(), 1);
}
