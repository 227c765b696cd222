//! Types that are easy to fill and to compare: lists, unions of scalars, `derive` and `From`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mcp_bindgen::{Bindings, Manifest, json, mcp_server};
use mcp_bindgen_codegen::Declaration;
use test_servers::{Act, Spec};

use crate::shop::Shop;

mcp_server!("sheet", module = pub(crate) sheet, shared = false, derive = [Copy, Default, Hash, Ord]);

use sheet::write::{MarksItem, RowsItemItem as Cell, Size};

#[test]
fn a_nullable_item_takes_a_plain_value() {
    let (shop, client) = Shop::start::<sheet::Client>(Spec::new());
    let rows = |builder: sheet::write::Builder| shop.sent(builder.call())["rows"].take();
    let write = || client.write();
    assert_eq!(
        rows(write().rows([["Title", "Path"]])),
        json!([["Title", "Path"]])
    );
    assert_eq!(rows(write().rows([[1_usize], [2]])), json!([[1], [2]]));
    assert_eq!(
        rows(write().rows([[Some(0.5), None]])),
        json!([[0.5, null]])
    );
    let mixed = [
        Cell::from(&String::from("a")),
        Cell::from(2_usize),
        0.1_f32.into(),
        true.into(),
    ];
    assert_eq!(rows(write().rows([mixed])), json!([["a", 2, 0.1, true]]));

    let mark = MarksItem::builder().at("A1").build();
    assert_eq!(
        shop.sent(write().counts([1, 2]).spans([["a"]]).marks([&mark]).call()),
        json!({ "counts": [1, 2], "spans": [["a"]], "marks": [{ "at": "A1" }] })
    );
    assert!(
        shop.refusal(write().rows([[Cell::from(f64::NAN)]]).call())
            .contains("NaN")
    );
}

#[test]
fn a_list_takes_an_iterator() {
    let (shop, client) = Shop::start::<sheet::Client>(Spec::new());
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(' ')
    }
    let write = client
        .write()
        .rows("a b\nc".lines().map(words))
        .counts(0..2)
        .to(words("x y"));
    assert_eq!(
        shop.sent(write.widths(words("z a").zip(1..)).spans([]).call())
            .to_string(),
        r#"{"rows":[["a","b"],["c"]],"counts":[0,1],"to":["x","y"],"widths":{"z":1,"a":2},"spans":[]}"#
    );
    let entity = sheet::create::Entity::builder()
        .name("n")
        .observations(words("a b"));
    let stored = sheet::graph::Entity::builder()
        .name("n")
        .observations(words("a b"));
    assert_eq!(entity.build().observations, stored.build().observations);
}

#[test]
fn a_union_of_scalars_is_shown_and_read() {
    let sheet =
        json!({ "rows": [["a", 2, 0.5, true, null]], "extent": { "height": 1, "width": 5 } });
    let (_shop, client) =
        Shop::start::<sheet::Client>(Spec::new().on("read", [Act::structured(sheet)]));
    let row = client.read().call().blocking().unwrap().rows.remove(0);
    let cells = Vec::from_iter(row.iter().flatten());
    assert_eq!(
        Vec::from_iter(cells.iter().map(|it| format!("{it:>4}"))),
        ["   a", "   2", " 0.5", "true"]
    );
    let read = cells
        .iter()
        .map(|it| (it.as_str(), it.as_i64(), it.as_f64(), it.as_bool()));
    assert_eq!(
        Vec::from_iter(read),
        [
            (Some("a"), None, None, None),
            (None, Some(2), Some(2.0), None),
            (None, None, Some(0.5), None),
            (None, None, None, Some(true)),
        ]
    );
    assert_eq!(Cell::from(cells[1]), Cell::from(2));
    assert_eq!(
        (Size::Auto.as_str(), Size::Auto.to_string()),
        (Some("auto"), "auto".into())
    );
    assert_eq!(
        (Size::from(u64::MAX).as_i64(), Size::from(7).as_i64()),
        (None, Some(7))
    );
}

#[test]
fn an_item_is_declared_under_its_own_name() {
    let manifest = Manifest::from_slice(sheet::Client::MANIFEST).unwrap();
    let guides = Declaration::configured("sheet", None)
        .describe(&manifest)
        .unwrap();
    let mut arguments = guides.iter().flat_map(|it| &it.arguments);
    let rows = arguments.find(|it| it.name == "rows").unwrap();
    assert_eq!(
        rows.rust_type,
        "Vec<Vec<Option<sheet::write::RowsItemItem>>>"
    );
    // The list's name stays as an alias.
    let _: sheet::write::Rows = Cell::from(1);
}

#[test]
fn derive_reaches_each_type_whose_fields_allow_it() {
    use sheet::{create, graph, read};
    let tag = |name| {
        graph::Tag::builder()
            .name(name)
            .kind(graph::Kind::A)
            .observations([])
            .build()
    };
    let tags = [tag("b"), tag("a"), tag("b")];
    assert_eq!(HashSet::from(tags.clone()).len(), 2);
    assert_eq!(BTreeSet::from(tags).first(), Some(&tag("a")));

    // The order of keys is no part of a value.
    let wanted = create::Tag::builder()
        .observations([])
        .kind(graph::Kind::A)
        .name("a");
    assert!(HashSet::from([create::Tag::from(tag("a"))]).contains(&wanted.build()));

    let extent = read::Extent::default();
    assert_eq!(BTreeMap::from([(extent, extent)])[&extent].width, 0);
    // A float leaves only the partial order.
    assert!(Cell::from(1) < Cell::from(1.5));
    assert_eq!(create::Entity::default().name, "");

    let unknown = Declaration::parse(quote::quote!("s", derive = [Eq, schemars::JsonSchema]));
    assert!(unknown.unwrap_err().to_string().contains("`JsonSchema`"));
}

#[test]
fn an_output_and_an_input_of_one_shape_convert() {
    use sheet::{create, graph};
    let wanted = create::Entity::builder()
        .name("n")
        .observations(["o"])
        .weight(2)
        .build();
    let stored = graph::Entity::builder()
        .name("n")
        .observations(["o"])
        .weight(2)
        .build();
    assert_eq!(create::Entity::from(&stored), wanted);
    assert_eq!(graph::Entity::from(&wanted), stored);
    assert_eq!(graph::Entity::from(wanted.clone().null_note()), stored);
    assert_eq!(
        graph::Entity::from(wanted.note("x")).note.as_deref(),
        Some("x")
    );
}
