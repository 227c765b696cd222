//! What must reach the other side exactly, or not at all: key order, paths and large integers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcp_bindgen::{ErrorKind, Integer, json};
use test_servers::{Act, Spec};

use crate::shop::{Shop, plain, unified};

const SORT: [(&str, i32); 3] = [("year", -1), ("author", 1), ("title", 1)];
const SORTED: &str = r#"{"year":-1,"author":1,"title":1}"#;

#[test]
fn keys_keep_their_order_in_arguments_maps_and_raw_json() {
    let (shop, client) = Shop::start::<plain::Client>(Spec::new());
    let sent = |builder: plain::find::Builder| shop.sent(builder.call()).to_string();
    let find = client.find();
    assert_eq!(
        sent(
            find.clone()
                .sort(SORT)
                .count(1)
                .maybe_filter(Some(&SORT[..]))
        ),
        format!(r#"{{"sort":{SORTED},"count":1,"filter":{SORTED}}}"#)
    );
    assert_eq!(
        sent(find.clone().stages([[("z", SORT), ("a", SORT)]])),
        format!(r#"{{"stages":[{{"z":{SORTED},"a":{SORTED}}}]}}"#)
    );
    assert_eq!(
        sent(
            find.clone()
                .maybe_stages(Some([&BTreeMap::from([("k", SORT)])]))
        ),
        format!(r#"{{"stages":[{{"k":{SORTED}}}]}}"#)
    );
    let raw = json!({ "z": { "y": 1, "x": [{ "w": 1, "v": 2 }] }, "a": 0 });
    let query = plain::find::Query::builder().r#where("").any(&raw).build();
    let read = serde_json::from_value::<mcp_bindgen::Object>(raw.clone()).unwrap();
    assert_eq!(
        sent(find.query(query).filter(read).with_extra("b", &raw)),
        format!(r#"{{"query":{{"where":"","any":{raw}}},"filter":{raw},"b":{raw}}}"#)
    );
}

#[test]
fn under_unify_types_a_struct_keeps_the_order_of_its_keys_too() {
    use unified::find::Query;
    let (shop, client) = Shop::start::<unified::Client>(Spec::new());
    let sent = |query: &Query| shop.sent(client.find().query(query).call())["query"].to_string();
    let built = Query::builder().with_extra("z", 0).sort(SORT).r#where("w");
    let built = built.maybe_any(None).limit(1).build().any(2);
    let text = format!(r#"{{"z":0,"sort":{SORTED},"where":"w","limit":1,"any":2}}"#);
    assert_eq!(sent(&built), text);
    assert_eq!(sent(&serde_json::from_str(&text).unwrap()), text);

    let mut chained = Query::new("w").with_extra("z", 0).maybe_sort(Some(SORT));
    chained.limit = Some(1.into());
    assert_eq!(
        sent(&chained),
        format!(r#"{{"where":"w","z":0,"sort":{SORTED},"limit":1}}"#)
    );
    assert_eq!(chained.any(2), built);
}

#[test]
fn a_string_takes_a_path() {
    let (shop, client) = Shop::start::<plain::Client>(Spec::new());
    let owned = PathBuf::from("é/b.txt");
    let item = plain::find::FilesItem::builder().path(&owned).build();
    assert_eq!(
        shop.sent(client.find().file(Path::new("a")).files([item]).call()),
        json!({ "file": "a", "files": [{ "path": "é/b.txt" }] })
    );
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_utf_8_fails_the_call_unsent() {
    use std::os::unix::ffi::OsStrExt;
    let (shop, client) = Shop::start::<plain::Client>(Spec::new());
    let path = Path::new(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    let item = plain::find::FilesItem::builder().path(path).build();
    for find in [
        client.find().file(path),
        client.find().files([item]),
        client.find().sort([(path, 1)]),
    ] {
        let refusal = shop.refusal(find.call());
        assert!(
            refusal.ends_with(r#"the path "caf\xE9" is not UTF-8"#),
            "{refusal}"
        );
    }
}

#[test]
fn an_argument_past_64_bits_is_refused() {
    let (shop, client) = Shop::start::<plain::Client>(Spec::new());
    let fitting = client.find().with_extra("n", u128::from(u64::MAX));
    assert_eq!(shop.sent(fitting.call())["n"], u64::MAX);
    for find in [
        client.find().with_extra("n", [u128::from(u64::MAX) + 1]),
        client
            .find()
            .with_json(BTreeMap::from([("n", i128::from(i64::MIN) - 1)])),
    ] {
        let refusal = shop.refusal(find.call());
        assert!(refusal.contains("out of range"), "{refusal}");
    }
    let read = |text| serde_json::from_str::<Integer>(text).ok();
    assert_eq!(read("-9223372036854775808"), Some(i64::MIN.into()));
    assert_eq!(read("3.0"), Some(3.into()));
    assert_eq!(read("-9223372036854775809"), None);
    assert_eq!(read("18446744073709551616"), None);
}

#[test]
fn an_output_past_64_bits_is_a_decode_error_wherever_it_is() {
    let places = [
        r#"{"count":N}"#,
        r#"{"id":N}"#,
        r#"{"any":[N]}"#,
        r#"{"meta":{"n":N}}"#,
        r#"{"other":N}"#,
    ];
    let numbers = ["123456789012345678901234", "-9223372036854775809", "1"];
    let texts = places
        .iter()
        .flat_map(|it| numbers.map(|n| it.replace('N', n)));
    let spec = Spec::new().on("find", texts.map(|text| Act::text(&text)));
    let (_shop, client) = Shop::start::<plain::Client>(spec);
    for place in places {
        let kinds = numbers.map(|_| client.find().call().blocking().err().map(|it| it.kind()));
        let decode = Some(ErrorKind::Decode);
        assert_eq!(kinds, [decode, decode, None], "{place}");
    }
}
