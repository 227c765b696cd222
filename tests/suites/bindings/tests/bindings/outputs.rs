//! The serde impls of an output, which are not derived, against ones that are.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::shop::plain;

#[derive(Serialize, Deserialize)]
struct ListOrdersOutput {
    items: Vec<()>,
    #[serde(deserialize_with = "Deserialize::deserialize")]
    next: Option<String>,
    total: u64,
}

#[derive(Serialize, Deserialize)]
struct Open {
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<i64>,
    #[serde(flatten)]
    extra: std::collections::BTreeMap<String, serde_json::Value>,
}

fn round_trip<T: Serialize + DeserializeOwned>(text: &str) -> Result<String, String> {
    let read = serde_json::from_str::<T>(text).map_err(|error| error.to_string())?;
    Ok(serde_json::to_string(&read).unwrap())
}

#[test]
fn an_output_reads_writes_and_fails_as_a_derived_struct() {
    for text in [
        r#"{"items":[],"next":"a","total":1}"#,
        r#"{"total":1,"new":{"next":[]},"next":null,"it\u0065ms":[]}"#,
        r#"{"items":[],"total":1}"#,
        r#"{"items":[],"total":1,"total":2,"next":null}"#,
        r#"{"items":[],"total":"1","next":7}"#,
        r#"{"items":[],"#,
        r#"[[],null,1]"#,
        "{}",
        "7",
    ] {
        let generated = round_trip::<plain::list_orders::Output>(text);
        assert_eq!(generated, round_trip::<ListOrdersOutput>(text), "{text}");
    }
    assert!(round_trip::<plain::list_orders::Output>("[[],null]").is_err());
    for text in [
        r#"{"z":[1],"count":2,"b":null}"#,
        r#"{"count":null}"#,
        r#"{"count":"x"}"#,
    ] {
        let generated = round_trip::<plain::find::Output>(text);
        assert_eq!(generated, round_trip::<Open>(text), "{text}");
    }
}
