//! The schema that `Tool::local` reads from its function's argument.
#![expect(dead_code, reason = "the types are only described")]

use std::collections::HashMap;
use std::net::IpAddr;

use mcp_bindgen::{Value, json};
use mcp_bindgen_bridge::Tool;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

fn schema<A: DeserializeOwned + Send + 'static>() -> Value {
    let tool = Tool::local("t", |_: A, _| async { Ok(()) });
    tool.input_schema().clone()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Order {
    host: IpAddr,
    item_count: u8,
    note: Option<String>,
    #[serde(default)]
    gift: bool,
    #[serde(skip)]
    secret: String,
    lines: Vec<Line>,
    state: Option<State>,
    point: (Id, f64),
    prices: HashMap<String, f32>,
    extra: Value,
}

#[derive(Deserialize)]
struct Id(i64);

#[derive(Deserialize)]
struct Line {
    id: Id,
    #[serde(default)]
    parts: Vec<Line>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Open,
    OnHold,
    Sent { to: String },
    Merged(Id),
}

#[test]
fn it_follows_the_types_and_their_serde_attributes() {
    let (integer, number) = (json!({ "type": "integer" }), json!({ "type": "number" }));
    let only = |key: &str, schema: Value| json!({ "type": "object", "properties": { key: schema }, "required": [key] });
    let state = json!({ "anyOf": [
        { "type": "string", "enum": ["open", "on_hold"] },
        only("sent", only("to", json!({ "type": "string" }))),
        only("merged", integer.clone()),
    ] });
    assert_eq!(
        schema::<Order>(),
        json!({
            "type": "object",
            "properties": {
                "host": { "type": "string" },
                "itemCount": { "type": "integer", "minimum": 0, "maximum": 255 },
                "note": { "type": ["string", "null"] },
                "gift": { "type": "boolean" },
                "lines": { "type": "array", "items": {
                    "type": "object",
                    "properties": { "id": integer, "parts": { "type": "array", "items": { "type": "object" } } },
                    "required": ["id"],
                } },
                "state": { "anyOf": [state, { "type": "null" }] },
                "point": { "type": "array", "minItems": 2, "maxItems": 2, "prefixItems": [integer, number] },
                "prices": { "type": "object", "additionalProperties": number },
                "extra": {},
            },
            "required": ["host", "itemCount", "lines", "point", "prices", "extra"],
        })
    );
}

#[test]
fn a_type_that_says_nothing_takes_any_object() {
    #[derive(Deserialize)]
    struct Flat {
        #[serde(flatten)]
        line: Line,
    }

    #[derive(Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        A { x: u8 },
    }

    #[derive(Deserialize)]
    struct Chain(Option<Box<Chain>>);

    struct Panicking;

    impl<'de> Deserialize<'de> for Panicking {
        fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            panic!("no sample suits it")
        }
    }

    let all = [
        schema::<Value>(),
        schema::<()>(),
        schema::<HashMap<String, Value>>(),
        schema::<Flat>(),
        schema::<Tagged>(),
        schema::<Chain>(),
        schema::<Panicking>(),
    ];
    assert_eq!(all, [(); 7].map(|()| json!({ "type": "object" })));
}

#[test]
fn a_field_with_a_default_is_never_taken_for_required() {
    fn sku<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
        let text = String::deserialize(source)?;
        let valid = Some(text).filter(|text| text.starts_with("SKU-"));
        valid.ok_or_else(|| serde::de::Error::custom("not a SKU"))
    }

    #[derive(Deserialize)]
    struct Picky {
        #[serde(deserialize_with = "sku")]
        sku: String,
        #[serde(default)]
        count: i32,
    }

    let schema = schema::<Picky>();
    assert_eq!(schema["required"], json!(["sku"]));
    assert_eq!(schema["properties"]["count"], json!({ "type": "integer" }));
}
