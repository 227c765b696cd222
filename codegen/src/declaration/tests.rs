use std::path::Path;
use std::time::Duration;

use mcp_bindgen_manifest::spec::{OAuthSpec, ServerSpec, Text, Transport, Verify};
use proc_macro2::TokenStream;
use quote::quote;

use super::Declaration;

fn errors(tokens: TokenStream) -> Vec<String> {
    let error = Declaration::parse(tokens).unwrap_err();
    error.into_iter().map(|error| error.to_string()).collect()
}

#[test]
fn keys_become_a_typed_spec() {
    let declaration = Declaration::parse(quote! {
        "My-Hub", url = "https://${HOST}/mcp", headers = { "X-Team" = "${TEAM}" }, transport = "sse",
        oauth = { scopes = ["a", "b"], callback_port = 8976, params = { access_type = "offline" } },
        timeout = "1m 30s", verify = "deny", reconnect = false, max_in_flight = 1, roots = ["notes"],
    })
    .unwrap();
    let text = |text: &str| Text::Template(text.into());
    let expected = ServerSpec {
        url: Some(text("https://${HOST}/mcp")),
        headers: Some(vec![(text("X-Team"), text("${TEAM}"))]),
        transport: Some(Transport::Sse),
        oauth: Some(OAuthSpec {
            scopes: Some(text("a b")),
            callback_port: Some(Text::literal("8976")),
            params: Some(vec![("access_type".into(), text("offline"))]),
            ..OAuthSpec::default()
        }),
        timeout: Some(Duration::from_secs(90)),
        verify: Some(Verify::Deny),
        reconnect: Some(false),
        max_in_flight: Some(1),
        roots: Some(vec![Text::Path("app".into(), "notes".into())]),
        ..ServerSpec::default()
    };
    assert_eq!(declaration.spec(Path::new("app")), expected);
    assert_eq!(declaration.module(), "my_hub");
}

#[test]
fn a_value_that_is_not_a_literal_is_refused_by_its_key() {
    let tokens = quote!("a", command = env!("X"), args = ["a" "b"], env = { A = "1", A = "2", B }, children = 0);
    assert_eq!(
        errors(tokens),
        [
            r#"`command` takes a string literal; write "${NAME}" to read a variable at run time"#,
            "expected `,`",
            r#""A" is given twice; remove one"#,
            "expected `key = value`",
            "`children` takes a whole number above zero",
        ]
    );
}

#[test]
fn formats_take_any_type_once() {
    let tokens = quote!("a", formats = { "a" = Map<A, B>, "b" = crate::B }, unify_types = true);
    let declaration = Declaration::parse(tokens).unwrap();
    let formats = declaration.formats.iter();
    let formats = Vec::from_iter(formats.map(|(name, rust)| format!("{name}: {rust}")));
    assert_eq!(formats, ["a: Map < A , B >", "b: crate :: B"]);
    assert!(declaration.unify_types);
    let tokens = quote!("a", formats = { "a" = A, "a" = B });
    assert_eq!(errors(tokens), [r#""a" is given twice; remove one"#]);
}

#[test]
fn a_library_looks_up_no_config() {
    let no_config = |tokens| Declaration::parse(tokens).unwrap().no_config();
    assert!(no_config(quote!("a", shared = false)));
    assert!(!no_config(quote!("a", shared = false, command = "a")));
    assert!(!no_config(quote!("a")));
}

#[test]
fn every_mistake_is_reported() {
    let tokens = quote!("a", comand = "x", url = "a.com", url = "b", timeout = 30);
    assert_eq!(
        errors(tokens),
        [
            "unknown key `comand`; did you mean `command`?",
            "`url` is given twice; remove one",
            "`url` must start with `https://` or `http://`",
            r#"`timeout` takes a time with its unit, as in "30s", "500ms" or "2m""#,
        ]
    );
}

#[test]
fn no_name_leads_out_of_the_manifest_folder() {
    let path = Declaration::configured("../x", None).manifest_path(Path::new("app"));
    assert_eq!(path, Path::new("app/mcp/..%2Fx.json"));
}
