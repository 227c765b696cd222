//! `unify_types` and `formats`.

use std::path::Path;

use chrono::{DateTime, Utc};
use mcp_bindgen::{Arg, ErrorKind, Manifest, Tool, Value, json};
use mcp_bindgen_codegen::Declaration;
use test_servers::{Act, Spec};

use crate::shop::{OrderId, Shop, formatted, order, unified};

fn start(order: &Value) -> (Shop, unified::Client) {
    let page = json!({ "items": [order], "total": 1, "next": null });
    let spec = Spec::new()
        .on("list_orders", [Act::structured(page)])
        .on("get_order", [Act::structured(order.clone())]);
    Shop::start(spec)
}

#[test]
fn one_shape_is_one_type_under_all_its_names() {
    use unified::{create_order, get_order, list_orders, save_order, set_status, types_};
    let (_shop, client) = start(&order());
    let listed = client.list_orders().call().blocking().unwrap().items;
    let got: create_order::Output = client.get_order().id("7").call().blocking().unwrap();
    let _: [&types_::OrderOutput; 2] = [&got, &listed[0]];
    assert_eq!(listed, [got]);

    let _: fn(create_order::ShipTo) -> list_orders::BillTo = |it| it;
    let _: fn(get_order::OutputStatus) -> set_status::Status = |it| it;
    let _: fn(save_order::Status) -> list_orders::Status = |it| it;
}

#[test]
fn an_output_goes_to_a_setter_of_its_shape() {
    let (shop, client) = start(&order());
    let mut got = client.get_order().id("7").call().blocking().unwrap();
    let set = client.set_status().id(&got.id).status(got.status.clone());
    assert_eq!(
        shop.sent(set.call()),
        json!({ "id": "7", "status": "open" })
    );

    got.note = Some("gift".into());
    let mut expected = order();
    expected["note"] = "gift".into();
    let by_reference = client.save_order().order(&got).others([&got]);
    let sent = shop.sent(by_reference.call());
    assert_eq!(sent, json!({ "order": expected, "others": [expected] }));
    assert_eq!(sent["order"]["meta"].to_string(), r#"{"z":1,"a":2}"#);

    let address = unified::create_order::ShipTo::builder().street("s");
    let address = address.city("c").zip("z").build();
    #[expect(clippy::needless_borrows_for_generic_args, reason = "it must compile")]
    let create = client.create_order().ship_to(&address).gift(&true);
    let Some(unified::get_order::Payment::Cash(cash)) = &got.payment else {
        panic!("{got:?}");
    };
    for paid in [
        create.clone().payment(cash),
        create.maybe_payment(&got.payment),
    ] {
        assert_eq!(shop.sent(paid.call())["payment"], order()["payment"]);
    }
    let by_value = client.save_order().order(got);
    assert_eq!(shop.sent(by_value.call())["order"], expected);
}

#[test]
fn values_that_the_manifest_lacks_go_back_as_they_came() {
    let mut later = order();
    later["status"] = "lost".into();
    later["payment"] = json!({ "kind": "voucher", "code": "X" });
    let (shop, client) = start(&later);
    let got = client.get_order().id("7").call().blocking().unwrap();
    assert_eq!(
        shop.sent(client.save_order().order(got).call())["order"],
        later
    );
}

#[test]
fn a_setter_takes_any_arg_of_the_users() {
    use unified::set_status::Status;

    struct Done;

    impl Arg<Status> for Done {
        fn into_arg(self) -> Status {
            Status::Shipped
        }
    }

    impl Arg<unified::formats::OrderIdArg> for Done {
        fn into_arg(self) -> unified::formats::OrderIdArg {
            "last".into_arg()
        }
    }

    let (shop, client) = start(&order());
    assert_eq!(
        shop.sent(client.set_status().id(Done).status(Done).call()),
        json!({ "id": "last", "status": "shipped" })
    );
}

#[test]
fn a_format_is_the_users_type_and_setters_still_take_text() {
    let (shop, client) = start(&order());
    let got = client.get_order().id("7").call().blocking().unwrap();
    let (id, placed): (OrderId, Option<DateTime<Utc>>) = (got.id, got.placed);
    let typed = client.list_orders().ids([&id]).maybe_since(placed);
    let text = client
        .list_orders()
        .ids(["7"])
        .since("2024-05-01T10:00:00Z");
    for listing in [typed, text] {
        assert_eq!(
            shop.sent(listing.folder(Path::new("a/b")).call()),
            json!({ "ids": ["7"], "since": "2024-05-01T10:00:00Z", "folder": "a/b" })
        );
    }
    let refusal = shop.refusal(client.list_orders().size(3_u8).call());
    assert!(
        refusal.contains("`u8` does not serialise as a string"),
        "{refusal}"
    );
}

#[test]
fn text_that_is_not_of_its_format_is_a_decode_error_with_its_path() {
    let mut odd = order();
    odd["placed"] = "yesterday".into();
    let (_shop, client) = start(&odd);
    let error = client.list_orders().call().blocking().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Decode);
    assert!(error.to_string().contains("$.items[0].placed"), "{error}");
}

#[test]
fn formats_need_no_unify_types() {
    use formatted::get_order::{Output, Status};
    let spec = Spec::new().on("get_order", [Act::structured(order())]);
    let (_shop, client) = Shop::start::<formatted::Client>(spec);
    let id = OrderId("7".into());
    let got = client.get_order().id(&id).call().blocking().unwrap();
    let built = Output::builder().id(id).status(Status::Open).lines([]);
    assert_eq!(got.id, built.build().id);
}

/// The module `types` of a server whose tools have these results and arguments.
fn types_of(outputs: &[Value], inputs: &[Value]) -> String {
    let wrapped = |x: &Value| json!({ "properties": { "x": x } });
    let outputs = outputs.iter().map(|it| ("outputSchema", it.clone()));
    let inputs = inputs.iter().map(|it| ("inputSchema", wrapped(it)));
    let tools = outputs.chain(inputs).enumerate();
    let tools = tools
        .flat_map(|(n, (key, it))| Tool::from_json(json!({ "name": format!("t{n}"), key: it })));
    let declaration = Declaration::parse(quote::quote!("s")).unwrap();
    let source = declaration.source(&Manifest::new(tools.collect()), "s.json");
    source
        .unwrap()
        .split_once("pub mod types")
        .unwrap()
        .1
        .into()
}

fn holding(a: Value, is_required: bool) -> Value {
    json!({ "properties": { "a": a }, "required": &["a"][..usize::from(is_required)] })
}

#[test]
fn only_a_difference_in_shape_keeps_types_apart() {
    let count = |outputs: &[Value]| types_of(outputs, &[]).matches("output_struct!").count();
    let number = |more: Value| {
        let mut schema = json!({ "type": "integer" });
        let keywords = schema.as_object_mut().unwrap();
        keywords.extend(more.as_object().unwrap().clone());
        holding(schema, true)
    };
    let alike = [
        number(json!({})),
        number(json!({ "description": "Some.", "title": "A", "default": 1 })),
        number(json!({ "minimum": 1, "maximum": 9 })),
    ];
    assert_eq!(count(&alike), 1);
    let apart = [
        number(json!({})),
        number(json!({ "type": "string" })),
        number(json!({ "nullable": true })),
        holding(json!({ "type": "integer" }), false),
    ];
    assert_eq!(count(&apart), 4);

    let deep = |leaf: &Value| (0..3).fold(leaf.clone(), |inner, _| holding(inner, true));
    assert_eq!(count(&[deep(&apart[0]), deep(&apart[1])]), 8);
    let looped = holding(json!({ "$ref": "#" }), false);
    assert_eq!(count(&[looped.clone(), holding(looped, false)]), 1);
}

#[test]
fn the_arms_of_one_definition_are_named_as_in_their_tool() {
    let arm = |kind| json!({ "properties": { "kind": { "const": kind } }, "required": ["kind"] });
    let either = json!({ "Parent": { "oneOf": [arm("page"), arm("block")] } });
    let types = types_of(&[], &[json!({ "$ref": "#/$defs/Parent", "$defs": either })]);
    let structs = Vec::from_iter(types.lines().filter(|it| it.contains("pub struct")));
    for ending in ["Page {", "Block {"] {
        assert!(structs.iter().any(|it| it.ends_with(ending)), "{structs:?}");
    }
}

#[test]
fn an_output_that_an_input_cannot_hold_does_not_convert() {
    let converts = |output: &Value, input: &Value| {
        let types = types_of(std::slice::from_ref(output), std::slice::from_ref(input));
        types.contains("impl __rt::Arg<X> for T0Output")
    };
    let of = |kind: &str, is_required| holding(json!({ "type": kind }), is_required);
    assert!(converts(&of("integer", true), &of("number", false)));
    assert!(!converts(&of("number", true), &of("integer", true)));
    assert!(!converts(&of("string", false), &of("string", true)));
    let (mut open, mut closed) = (of("string", true), of("string", true));
    open["additionalProperties"] = true.into();
    closed["additionalProperties"] = false.into();
    assert!(converts(&closed, &open) && !converts(&open, &closed));
}
