//! `constraints = true`: a value that breaks a pattern, a length or a bound is never sent.

use mcp_bindgen::{Bindings, Manifest, json, mcp_server};
use mcp_bindgen_codegen::Declaration;
use test_servers::{Act, Spec};

use crate::shop::Shop;

mcp_server!("forms", module = pub(crate) forms, shared = false, constraints = true);

use forms::enrol::{Home, Name};

#[test]
fn a_checked_string_refuses_bad_text() {
    let name: Name = "Zoë".parse().unwrap();
    assert_eq!((name.as_str(), name.to_string()), ("Zoë", "Zoë".into()));
    for (text, fault) in [
        ("a", "`name` is shorter than 2 characters (minLength)"),
        ("abcde", "`name` is longer than 4 characters (maxLength)"),
        ("a1", r#"`name` doesn't match pattern "^\p{L}+$""#),
    ] {
        assert_eq!(text.parse::<Name>().unwrap_err().to_string(), fault);
        assert!(Name::try_from(text).is_err() && Name::try_from(text.to_owned()).is_err());
        assert!(serde_json::from_value::<Name>(json!(text)).is_err());
    }
}

#[test]
fn good_values_are_sent_and_results_stay_lenient() {
    let reply = Act::structured(json!({ "name": "far too long", "age": -1 }));
    let (shop, client) = Shop::start::<forms::Client>(Spec::new().on("enrol", [reply]));
    let enrol = client
        .enrol()
        .name(Name::try_from("éééé").unwrap())
        .ok("a_")
        .age(0)
        .null_share();
    let enrol = enrol
        .tags(["a", "b"])
        .id(1)
        .short("a")
        .long("abc")
        .python("y")
        .anchored(["a"]);
    assert_eq!(
        shop.sent(enrol.clone().call()),
        json!({
            "name": "éééé", "ok": "a_", "age": 0, "share": null, "tags": ["a", "b"], "id": 1,
            "short": "a", "long": "abc", "python": "y", "anchored": ["a"],
        })
    );
    let output = enrol.call().blocking().unwrap();
    assert_eq!((&*output.name, output.age), ("far too long", -1));
}

#[test]
fn a_refusal_names_the_argument_and_the_rule() {
    let (shop, client) = Shop::start::<forms::Client>(Spec::new());
    let enrol = || client.enrol();
    let home = |next| enrol().home(Home::default().next(next));
    for (enrol, argument, rule) in [
        (enrol().name("a"), "name", "minLength"),
        (enrol().maybe_ok(Some("a")), "ok", "pattern"),
        (enrol().short("ab"), "short", "maxLength"),
        (enrol().age(-1), "age", "less than 0 (minimum)"),
        (enrol().age((1_u64 << 53) + 1), "age", "(maximum)"),
        (enrol().share(0.0), "share", "exclusiveMinimum"),
        (enrol().tags(["ab"]), "tags", "maxLength"),
        (enrol().tags(["a"; 3]), "tags", "maxItems"),
        (enrol().id("abc"), "id", "maxLength"),
        (enrol().id(0), "id", "minimum"),
        (home(Home::default().floor(4)), "floor", "maximum"),
        (home(Home::default().zip("1")), "zip", "pattern"),
        (
            enrol().with_json(json!({ "name": "1" })),
            "name",
            "minLength",
        ),
    ] {
        let refusal = shop.refusal(enrol.call());
        assert!(
            refusal.contains(&format!("{argument:?}")) && refusal.contains(rule),
            "{refusal}"
        );
    }
}

#[test]
fn the_docs_say_which_patterns_do_not_compile() {
    let declaration = Declaration::parse(quote::quote!("forms", constraints = true)).unwrap();
    let manifest = Manifest::from_slice(forms::Client::MANIFEST).unwrap();
    let source = declaration.source(&manifest, "forms.json").unwrap();
    for pattern in ["(?P<a>x)", r"\Aa\Z"] {
        assert!(source.contains(&format!("Rust cannot compile its pattern: `{pattern}`")));
    }
}
