//! The OAuth keys of a declaration, against a provider on loopback.

use mcp_bindgen::{ErrorKind, OAuth};
use mcp_bindgen_auth_tests::{CLIENT_ID, CLIENT_SECRET, Provider, Rules, visit};

use crate::{fails, in_own_process, rerun};

mcp_bindgen::mcp_server!(
    "shop",
    url = "${SHOP_URL}",
    oauth = {
        client_id = "${CLIENT_ID}",
        client_secret = "${CLIENT_SECRET}",
        issuer = "${ISSUER}",
        resource = false,
        params = { access_type = "offline" },
        store = "${STORE}",
    },
    shared = false
);

#[tokio::test]
async fn issuer_resource_and_params_reach_the_provider() {
    if in_own_process() {
        let person = OAuth::new().browser(|page| async move { visit(&page).map(|_| None) });
        let client = shop::Client::new(shop::Client::declared().oauth_overrides(person));
        let outcome = client.connection().call("echo", ()).await;
        return match std::env::var("ISSUER").unwrap().ends_with("/other") {
            true => drop(fails(outcome, ErrorKind::Auth, "`issuer`")),
            false => drop(outcome.unwrap()),
        };
    }
    let provider = Provider::start(Rules {
        refuses_resource: true,
        ..Rules::default()
    });
    let run = |issuer: String| {
        let store = tempfile::tempdir().unwrap();
        let variables = [
            ("SHOP_URL", &*provider.url()),
            ("CLIENT_ID", CLIENT_ID),
            ("CLIENT_SECRET", CLIENT_SECRET),
            ("ISSUER", &issuer),
            ("STORE", store.path().to_str().unwrap()),
        ];
        rerun(issuer_resource_and_params_reach_the_provider, &variables);
    };
    run(provider.issuer() + "/other");
    assert!(provider.seen().logins.is_empty());
    run(provider.issuer());
    let login = provider.seen().logins[0].clone();
    assert_eq!(
        (&*login["access_type"], login.get("resource")),
        ("offline", None)
    );
}
