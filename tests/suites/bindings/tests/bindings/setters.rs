//! What setters take, written as a caller would write it.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use mcp_bindgen::{Arg, Call, Connection, ErrorKind, Server, Value, json};
use test_bindings::cases::*;
use test_servers::{Spec, TestServer};

/// A server that accepts any call to these tools.
struct Wire(TestServer);

impl Wire {
    fn new<C: mcp_bindgen::Bindings>() -> (Self, C) {
        let tools = C::TOOLS
            .iter()
            .map(|name| json!({ "name": name, "inputSchema": {} }));
        let server = TestServer::http(Spec::new().tools(tools));
        let connection = Connection::new(Server::http(server.url()));
        (Self(server), C::from_connection(connection))
    }

    fn sent<T>(&self, call: Call<T>) -> Value {
        call.raw().blocking().unwrap();
        self.0
            .received("tools/call")
            .last()
            .unwrap()
            .arguments()
            .clone()
    }

    fn refusal<T>(&self, call: Call<T>) -> String {
        let before = self.0.received("tools/call").len();
        let error = call.raw().blocking().unwrap_err();
        assert_eq!(
            (error.kind(), error.may_have_run()),
            (ErrorKind::Config, false)
        );
        assert_eq!(self.0.received("tools/call").len(), before);
        error.message().into()
    }
}

#[test]
fn lists_and_maps_come_in_any_container() {
    let (wire, client) = Wire::new::<schema_empty_vs_absent::Client>();
    let book = client.update_book().id(1_u8);
    let owned = vec!["a".to_owned()];
    for tagged in [
        book.clone().tags(["a"]),
        book.clone().tags(&owned),
        book.clone().tags(&owned[..]),
        book.clone().tags([Cow::from("a")]),
        book.clone().tags("a".split(',').collect::<Vec<_>>()),
        book.clone().maybe_tags(Some(["a"])).maybe_tags(None),
    ] {
        assert_eq!(wire.sent(tagged.call()), json!({ "id": 1, "tags": ["a"] }));
    }
    for cleared in [
        book.clone().tags([]),
        book.clone().tags(vec![]),
        book.clone().tags([""; 0]),
    ] {
        assert_eq!(wire.sent(cleared.call()), json!({ "id": 1, "tags": [] }));
    }
    for noted in [
        book.clone().notes([("k", "v")]),
        book.clone().notes(HashMap::from([("k", "v")])),
        book.clone().notes(BTreeMap::from([("k".to_owned(), "v")])),
    ] {
        assert_eq!(
            wire.sent(noted.call()),
            json!({ "id": 1, "notes": { "k": "v" } })
        );
    }
    assert_eq!(wire.sent(book.maybe_notes(None).call()), json!({ "id": 1 }));
}

#[test]
fn numbers_stay_exact_and_whole_ones_are_integers() {
    let (wire, client) = Wire::new::<schema_whole_numbers::Client>();
    let days = |builder: schema_whole_numbers::get_forecast::Builder| {
        wire.sent(builder.call())["days"].to_string()
    };
    let forecast = client.get_forecast();
    assert_eq!(days(forecast.clone().days(7.0)), "7");
    assert_eq!(days(forecast.clone().days(0.1_f32)), "0.1");
    assert_eq!(
        days(forecast.clone().days(u64::MAX)),
        "18446744073709551615"
    );
    assert_eq!(
        days(forecast.clone().days(i64::MIN + 1)),
        "-9223372036854775807"
    );
    assert_eq!(
        days(forecast.with_json(json!({ "days": [{ "a": 2.0 }] }))),
        r#"[{"a":2}]"#
    );
}

#[test]
fn what_json_cannot_hold_fails_the_call_unsent() {
    use schema_whole_numbers::get_forecast::Window;
    let (wire, client) = Wire::new::<schema_whole_numbers::Client>();
    let forecast = client.get_forecast().days(1);
    for (builder, cause) in [
        (
            forecast.clone().min_rain(f64::NAN),
            r#""min_rain" cannot be sent: NaN"#,
        ),
        (
            forecast
                .clone()
                .window(Window::default().since_ms(f32::INFINITY)),
            r#"in "since_ms": inf"#,
        ),
        (
            forecast.clone().with_extra("x", [Some(f64::NAN)]),
            "NaN is not",
        ),
        (forecast.clone().with_json([1]), "takes a JSON object"),
    ] {
        let refusal = wire.refusal(builder.call());
        assert!(refusal.contains(cause), "{refusal}");
    }
    let mended = forecast.days(f64::NAN).days(2);
    assert_eq!(wire.sent(mended.call()), json!({ "days": 2 }));
}

#[test]
fn nested_inputs_obey_the_wire_rules() {
    use schema_nested_inputs::edit::{Patch, Scores};
    let (wire, client) = Wire::new::<schema_nested_inputs::Client>();
    let patch = Patch::builder()
        .title("t")
        .build()
        .null_due()
        .tags([])
        .weight(7.0)
        .maybe_draft(None);
    let edit = client
        .edit()
        .patch(patch.with_extra("x", 1))
        .gaps([Some(1), None]);
    let edit = edit
        .scores(Scores::default().with_extra("low", 0.5))
        .any(json!({ "k": 1.0 }));
    let expected = json!({
        "patch": { "title": "t", "due": null, "tags": [], "weight": 7, "x": 1 },
        "gaps": [1, null], "scores": { "low": 0.5 }, "any": { "k": 1 },
    });
    assert_eq!(wire.sent(edit.call()), expected);
    assert!(
        wire.refusal(client.edit().any(json!([])).call())
            .contains("must be a JSON object")
    );
}

#[test]
fn a_union_takes_its_arms_directly() {
    use schema_unions::draw::{Id, Model, Rows, ShapeCircle, Size};
    let (wire, client) = Wire::new::<schema_unions::Client>();
    let draw = client
        .draw()
        .shape(ShapeCircle::builder().radius(2).build())
        .id(7)
        .to(["a", "b"])
        .size(Size::Auto);
    let draw = draw
        .filter(BTreeMap::from([("k", "v")]))
        .model("next")
        .rows(Rows::IntegerList(vec![1.into()]));
    let expected = json!({
        "shape": { "kind": "circle", "radius": 2 }, "id": 7, "to": ["a", "b"], "size": "auto",
        "filter": { "k": "v" }, "model": "next", "rows": [1],
    });
    assert_eq!(wire.sent(draw.call()), expected);
    let draw = client.draw().id("a").to("b").size(1.5).model(Model::Small);
    assert_eq!(
        wire.sent(draw.call()),
        json!({ "id": "a", "to": "b", "size": 1.5, "model": "small" })
    );
    assert_eq!(Id::from("a"), Id::String("a".into()));
    assert_eq!(Model::from("small"), Model::Small);
}

#[test]
fn enums_and_structs_are_taken_inside_any_container() {
    use schema_nested_enums::paint::*;
    let (wire, client) = Wire::new::<schema_nested_enums::Client>();
    let wall = Wall::builder()
        .name("north")
        .build()
        .sides([SidesItem::Inner]);
    let paint = client
        .paint()
        .finish(Finish::Matt)
        .coats([[Some(Coats::Thin), None]])
        .rooms([("bath", Rooms::Wet)])
        .pair((PairItem0::Left, PairItem1::default().width(2)))
        .tools([ToolsItem::Roller])
        .wall(wall.with_extra("light", WallValue::On));
    let expected = json!({
        "finish": "matt", "coats": [["thin", null]], "rooms": { "bath": "wet" },
        "pair": ["left", { "width": 2 }], "tools": ["roller"],
        "wall": { "name": "north", "sides": ["inner"], "light": "on" },
    });
    assert_eq!(wire.sent(paint.call()), expected);
}

#[test]
fn a_fault_inside_a_union_has_its_path() {
    let error = serde_json::from_value::<schema_unions::draw::Output>(
        json!({ "shape": { "kind": "circle", "radius": "wide" } }),
    );
    assert!(
        error
            .unwrap_err()
            .to_string()
            .starts_with("radius: invalid type")
    );
}

#[test]
fn a_deep_reply_of_lookalike_arms_decodes_in_bounded_time() {
    let nested = |leaf| (0..60).fold(leaf, |inner, _| json!({ "in": inner, "new": 1 }));
    let decode = |leaf| serde_json::from_value::<schema_lookalike_arms::nest::Output>(nested(leaf));
    assert!(decode(json!("leaf")).is_ok());
    assert!(decode(json!(false)).is_err());
}

#[test]
fn tuples_and_recursive_types_need_no_boxes() {
    let (wire, client) = Wire::new::<schema_tuples::Client>();
    let plot = client.plot().point((1, 2.5)).entry(("a", 1));
    assert_eq!(
        wire.sent(plot.call()),
        json!({ "point": [1, 2.5], "entry": ["a", 1] })
    );

    use schema_recursive::walk::Node;
    let (wire, client) = Wire::new::<schema_recursive::Client>();
    let node = |name: &str| Node::builder().name(name).build();
    let walk = client
        .walk()
        .tree(node("a").next(node("b")).children([node("c")]));
    let tree = json!({ "name": "a", "next": { "name": "b" }, "children": [{ "name": "c" }] });
    assert_eq!(wire.sent(walk.call()), json!({ "tree": tree }));
}

#[test]
fn enums_spell_out_what_tells_their_values_apart() {
    use schema_enum_variant_collision::list_products::{Compare, Sort, Tag};
    assert_eq!(
        [Sort::PlusPrice, Sort::MinusPrice].map(|it| it.to_string()),
        ["+price", "-price"]
    );
    assert_eq!(
        [Tag::_2xl, Tag::Self_, Tag::InSpaceStock].map(|it| it.as_str()),
        ["2xl", "self", "in stock"]
    );
    assert_eq!("<=".parse(), Ok(Compare::LessThanOrEqual));
    let error = "<>".parse::<Compare>().unwrap_err().to_string();
    assert!(error.starts_with(r#""<>" is not one of ["#), "{error}");
}

#[test]
fn a_type_of_the_callers_own_can_be_an_argument() {
    struct Sku(u32);

    impl Arg<String> for Sku {
        fn into_arg(self) -> String {
            format!("MUG-{}", self.0)
        }
    }

    let (wire, client) = Wire::new::<schema_defaults_not_sent::Client>();
    let update = client
        .update_product()
        .sku(Sku(1))
        .maybe_label(Some(Sku(2)));
    assert_eq!(
        wire.sent(update.call()),
        json!({ "sku": "MUG-1", "label": "MUG-2" })
    );
}

#[test]
fn builders_and_calls_can_move_between_threads() {
    fn builder<T: Clone + Send + Sync + 'static>() {}
    fn call<T: Future + Send + 'static>() {}
    builder::<schema_recursive::walk::Builder>();
    call::<Call<schema_recursive::walk::Output>>();
    call::<schema_recursive::walk::Builder>();
}
