//! `Type::builder()`, for inputs and outputs.

use mcp_bindgen::{Value, json};
use test_servers::{Act, Spec};

use crate::shop::{Shop, order, plain};

#[test]
fn a_nested_input_is_built_by_name_in_any_order() {
    use plain::create_order::{Options, PaymentCard, ShipTo};
    let (shop, client) = Shop::start::<plain::Client>(Spec::new());
    let (street, tags) = (String::from("Main 1"), vec!["home".to_owned()]);
    let town = ShipTo::builder().zip("53111").floor(1).city("Bonn");
    let address = town.clone().tags(&tags[..]).street(&street).null_floor();
    let call = client
        .create_order()
        .ship_to(address.maybe_tags(None).build())
        .payment(PaymentCard::builder().last4("4242").build())
        .options(Options::builder().wrap(true).build());
    let expected = json!({
        "shipTo": { "street": "Main 1", "city": "Bonn", "zip": "53111", "floor": null, "tags": ["home"] },
        "payment": { "kind": "card", "last4": "4242" }, "options": { "wrap": true },
    });
    assert_eq!(shop.sent(call.call()), expected);

    let other = town.street("a").street("b").with_extra("bell", 2).build();
    assert_eq!(
        json!(other),
        json!({ "street": "b", "city": "Bonn", "zip": "53111", "floor": 1, "bell": 2 })
    );
}

#[test]
fn the_builders_names_yield_to_a_structs_setters() {
    use plain::create_order::Style;
    assert_eq!(
        Style::builder_().builder("b").build_(1).build(),
        Style::default().builder("b").build(1)
    );
}

#[test]
fn a_built_output_equals_the_decoded_one() {
    use plain::get_order::{LinesItem, Output, PaymentCash, Status};
    let (_shop, client) =
        Shop::start::<plain::Client>(Spec::new().on("get_order", [Act::structured(order())]));
    let parent = Output::builder().id("6").status(Status::Shipped).lines([]);
    let line = LinesItem::builder().sku("pen").quantity(2_u8).build();
    let built = Output::builder()
        .id("7")
        .status(Status::Open)
        .lines([&line])
        .payment(PaymentCash::builder().change(0.5).build())
        .maybe_placed(Some("2024-05-01T10:00:00Z"))
        .scores([("risk", 0.25)])
        .meta(json!({ "z": 1, "a": 2 }))
        .parent(parent.build())
        .build();
    assert_eq!(client.get_order().id("7").call().blocking().unwrap(), built);
}

#[test]
fn an_outputs_builder_takes_null_unions_and_other_keys() {
    let page = plain::list_orders::Output::builder().items([]).total(3);
    assert_eq!(page.clone().null_next().build().next, None);
    assert_eq!(page.next("b").build().next.as_deref(), Some("b"));

    let found = plain::find::Output::builder().id(7).any([1]);
    assert_eq!(
        json!(found.with_extra("by", "me").build()),
        json!({ "id": 7, "any": [1], "by": "me" })
    );
}

#[test]
fn each_of_many_required_fields_gets_its_own_value() {
    let wide = plain::wide::Output::builder().q(16).p(15).o(14).n(13).m(12);
    let wide = wide.l(11).k(10).j(9).i(8).a(0).b(1).c(2).d(3).e(4).f(5);
    let expected = ('a'..='q').map(String::from).zip(0..);
    assert_eq!(json!(wide.g(6).h(7).build()), Value::from_iter(expected));
}

#[test]
fn a_literal_sends_its_required_fields_first() {
    use plain::create_order::ShipTo;
    let built = ShipTo::builder()
        .floor(1)
        .zip("1")
        .street("s")
        .city("c")
        .build();
    let moved = ShipTo {
        city: "d".into(),
        ..built.clone()
    };
    assert_eq!(
        json!(moved).to_string(),
        r#"{"floor":1,"zip":"1","street":"s","city":"d"}"#
    );
    let unordered = ShipTo {
        key_order: Default::default(),
        ..built
    };
    assert_eq!(
        json!(unordered).to_string(),
        r#"{"city":"c","street":"s","zip":"1","floor":1}"#
    );
}

#[test]
fn a_builder_is_awaited_as_its_call_is() {
    let spec = Spec::new().on("get_order", [Act::structured(order())]);
    let (shop, client) = Shop::start::<plain::Client>(spec);
    pollster::block_on(async {
        let mut get = client.get_order().id("7");
        let again = get.clone();
        assert_eq!((&mut get).await.unwrap(), again.call().await.unwrap());
        // Its arguments went with the call, so it must not be sent without them.
        assert!(shop.refusal(get.call()).contains("has been awaited"));
        let unsendable = client.find().with_extra("n", f64::NAN).await;
        assert!(unsendable.unwrap_err().message().contains("NaN"));
    });
}
