//! A program that uses the names that the manual's rules give.

use std::collections::{BTreeMap, HashMap};

use mcp_bindgen::mock::Mock;
use mcp_bindgen::{Arg, Bindings, Integer, Object, Server, Value, json};
use test_servers::{Act, Spec, TestServer};

mcp_bindgen::mcp_server!("shop", url = "${SHOP_URL}", timeout = "30s");
mcp_bindgen::mcp_server!("shapes", command = "shapes-server", args = ["--quiet"]);

struct Customer(u32);

impl Arg<String> for Customer {
    fn into_arg(self) -> String {
        format!("c{}", self.0)
    }
}

fn offering<C: Bindings>() -> Spec {
    let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}});
    Spec::new().tools(C::TOOLS.iter().map(tool))
}

fn hurry<S>(order: shop::create_order::Builder<S>) -> shop::create_order::Builder<S> {
    order.speed(shop::create_order::Speed::NextDay)
}

#[tokio::test]
async fn flat_and_nested_arguments_and_outputs() {
    use shop::create_order::{Builder, Output, OutputLinesItem, ShipTo, Speed, Status};

    let order = json!({"id": "a", "status": "lost", "lines": [{"sku": "pen", "quantity": 2}]});
    let spec = offering::<shop::Client>()
        .on("create_order", [Act::structured(order)])
        .on("count", [Act::structured(json!({"result": 3}))])
        .on("export", [Act::text("done")])
        .on("stats", [Act::text(r#"{"total": 1.5}"#)]);
    let server = TestServer::http(spec);
    let client = shop::Client::new(Server::http(server.url()));

    let ship_to = ShipTo::builder()
        .city("Bonn")
        .street("Main 1")
        .build()
        .floor(2)
        .null_floor();
    let ShipTo { city, floor, .. } = ship_to.clone();
    let _: (String, Option<Option<Integer>>) = (city, floor);
    let unset = hurry(client.create_order())
        .tags(["a"])
        .maybe_budget(Some(7.0));
    let ready: Builder = unset.null_note().customer(Customer(7)).ship_to(ship_to);
    let order = ready.clone().with_extra("x", 1).call().await.unwrap();

    let sent = json!({
        "customer": "c7", "shipTo": {"street": "Main 1", "city": "Bonn", "floor": null},
        "speed": "next-day", "tags": ["a"], "budget": 7, "note": null, "x": 1,
    });
    assert_eq!(server.calls("create_order")[0].arguments(), &sent);
    let (lines, status) = (
        vec![OutputLinesItem::builder().quantity(2).sku("pen").build()],
        Status::UnknownValue("lost".into()),
    );
    assert_eq!(
        order,
        Output::builder()
            .id("a")
            .lines(lines)
            .status(status)
            .build()
    );
    assert_eq!("next-day".parse::<Speed>().unwrap().as_str(), "next-day");

    assert_eq!(client.count().call().await.unwrap(), 3_i64);
    assert_eq!(client.stats().call().await.unwrap().total, 1.5);
    let export = client
        .export()
        .r#type("csv")
        .with_json(json!({"pretty": true}));
    assert_eq!(export.call().await.unwrap().text(), "done");
}

#[tokio::test]
async fn unions_maps_tuples_and_recursion() {
    use shapes::{draw, walk};

    let drawn = json!({"shape": {"kind": "square", "side": 2}, "scores": {"a": 0.5}, "by": "me"});
    let server =
        TestServer::http(offering::<shapes::Client>().on("draw", [Act::structured(drawn)]));
    let client = shapes::Client::new(Server::http(server.url()));

    let mut style = draw::Style::default()
        .builder("b")
        .build(true)
        .with_extra("width", 1);
    style.extra.insert("depth".into(), 2.into());
    let _: &BTreeMap<String, Integer> = &style.extra;
    let call = client
        .draw()
        .shape(draw::ShapeCircle::builder().radius(1.5).build())
        .id(7)
        .to(["a", "b"])
        .model("large")
        .at((1, 2.5))
        .labels(HashMap::from([("k", "v")]))
        .raw(Object::default())
        .anything(json!([1]))
        .style(style);
    let output = call.call().await.unwrap();
    let sent = json!({
        "shape": {"kind": "circle", "radius": 1.5}, "id": 7, "to": ["a", "b"], "model": "large",
        "at": [1, 2.5], "labels": {"k": "v"}, "raw": {}, "anything": [1],
        "style": {"builder": "b", "build": true, "width": 1, "depth": 2},
    });
    assert_eq!(server.calls("draw")[0].arguments(), &sent);
    assert!(matches!(output.shape, Some(draw::OutputShape::Square(it)) if it.side == 2.0));
    assert_eq!(output.scores, Some(BTreeMap::from([("a".into(), 0.5)])));
    assert_eq!(output.extra["by"], "me");

    let node = |name: &str| walk::Node::builder().name(name).build();
    let tree = node("a").next(node("b")).children([]);
    let _: &Option<Box<walk::Node>> = &tree.next;
    let echoed = client.walk().tree(tree).call().await.unwrap();
    let next: Option<Box<walk::OutputNode>> = echoed.tree.next;
    assert_eq!(next.unwrap().name, "b");

    let vote = client.get_minus_a().vote(shapes::get_minus_a::Vote::Plus1);
    let echoed: Value = vote.call().decode().await.unwrap();
    assert_eq!(echoed, json!({"vote": "+1"}));
    client.get_underscore_a().call_("x").call().await.unwrap();
}

#[test]
fn the_mock() {
    let mock = Mock::<shop::Client>::new();
    mock.on(shop::Client::count).returns(5);
    assert_eq!(mock.client().count().call().blocking().unwrap(), 5);
    assert_eq!(mock.calls_to(shop::Client::count).len(), 1);
    let _ = (shop::count, shop::Client::declared(), shop::Client::shared);
}

/// `#[non_exhaustive]` does not bind the crate that declares the server.
#[test]
fn literals() {
    use shop::create_order::{LinesItem, ShipTo};

    let literal = ShipTo {
        city: "Bonn".into(),
        floor: None,
        street: "Main 1".into(),
        key_order: Default::default(),
    };
    assert_eq!(
        literal,
        ShipTo::builder().street("Main 1").city("Bonn").build()
    );
    let line = LinesItem {
        quantity: 2,
        sku: "pen".into(),
    };
    assert_eq!(json!(line), json!({"quantity": 2, "sku": "pen"}));
}
