//! What must reach the other side exactly, or not at all: key order, paths and large integers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcp_bindgen::{Call, ErrorKind, Integer, Number, Reply, json};
use serde::Serialize;
use serde_json::value::RawValue;
use test_servers::{Act, Spec};

use crate::shop::{Shop, plain};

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
fn a_struct_keeps_the_order_of_its_keys_too() {
    use plain::find::Query;
    let (shop, client) = Shop::start::<plain::Client>(Spec::new());
    let sent = |query: &Query| shop.sent(client.find().query(query).call())["query"].to_string();
    let built = Query::builder().with_extra("z", 0).sort(SORT).r#where("w");
    let built = built.maybe_any(None).limit(1).build().any(2);
    let text = format!(r#"{{"z":0,"sort":{SORTED},"where":"w","limit":1,"any":2}}"#);
    assert_eq!(sent(&built), text);
    assert_eq!(sent(&serde_json::from_str(&text).unwrap()), text);

    let mut chained = Query::builder()
        .r#where("w")
        .build()
        .with_extra("z", 0)
        .maybe_sort(Some(SORT));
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
    let untyped = client.connection().call("find", &item);
    assert!(shop.refusal(untyped).ends_with("is not UTF-8"));
    assert!(serde_json::to_string(&item).is_err());

    struct Own(&'static Path);
    impl mcp_bindgen::Arg<String> for Own {
        fn into_arg(self) -> String {
            self.0.into_arg()
        }
    }
    let mended = client.find().file(path).file("a");
    assert_eq!(shop.sent(mended.call()), json!({ "file": "a" }));
    let query = plain::find::Query::builder().r#where("");
    for find in [
        client.find().file(Own(path)),
        client.find().query(query.with_extra(path, 1).build()),
        client.find().with_extra(path, 1),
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
fn a_typed_and_an_untyped_call_refuse_and_keep_the_same_values() {
    let (shop, client) = Shop::start::<plain::Client>(Spec::new());
    let raw = |json: &str| RawValue::from_string(json.into()).unwrap();
    fn both(client: &plain::Client, value: impl Serialize) -> [Call<Reply>; 2] {
        let arguments = BTreeMap::from([("n", value)]);
        let typed = client.find().with_json(&arguments).call().raw();
        [typed, client.connection().call("find", arguments)]
    }
    for (calls, cause) in [
        (both(&client, f64::NAN), r#"in "n": NaN is not"#),
        (
            both(&client, [Some(f32::INFINITY)]),
            r#"in "n": inf is not"#,
        ),
        (both(&client, Number::from(f64::NAN)), "NaN is not"),
        (both(&client, u128::MAX), "out of range"),
        (both(&client, raw("[-9223372036854775809]")), "out of range"),
    ] {
        for refusal in calls.map(|call| shop.refusal(call)) {
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
    for (calls, text) in [
        (both(&client, 0.1_f32), "0.1"),
        (both(&client, -0.0), "-0.0"),
        (
            both(&client, 2_f64.powi(63)),
            &*json!(2_f64.powi(63)).to_string(),
        ),
        (
            both(&client, raw("18446744073709551615")),
            "18446744073709551615",
        ),
        (
            both(&client, "\0unsendable\0"),
            r#""\u0000unsendable\u0000""#,
        ),
    ] {
        assert_eq!(
            calls.map(|call| shop.sent(call)["n"].to_string()),
            [text; 2]
        );
    }
    let any = plain::find::Query::builder().r#where("").any([f64::NAN]);
    assert!(
        shop.refusal(client.find().query(any.build()).call())
            .contains("NaN is not")
    );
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
