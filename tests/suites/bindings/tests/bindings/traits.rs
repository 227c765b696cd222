//! The traits of generated inputs that are not derived.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use mcp_bindgen::{Server, Value, json};
use test_bindings::cases::schema_nested_enums::Client;
use test_bindings::cases::schema_nested_enums::paint::{Builder, Finish, Tin, Wall};

const FINISHES: [Finish; 3] = [Finish::Matt, Finish::SemiGloss, Finish::HighGloss];

#[test]
fn an_input_enum_behaves_as_a_derived_one() {
    assert_eq!(format!("{FINISHES:?}"), "[Matt, SemiGloss, HighGloss]");
    assert_eq!(
        HashSet::from_iter(FINISHES.repeat(2)),
        HashSet::from(FINISHES)
    );
    let hasher = RandomState::new();
    let hashes = FINISHES.map(|finish| hasher.hash_one(finish));
    assert_eq!(HashSet::from(hashes).len(), FINISHES.len());

    const USUAL: Finish = Finish::SemiGloss;
    assert_eq!(FINISHES.map(|it| matches!(it, USUAL)), [false, true, false]);
}

#[test]
fn an_input_enum_reads_its_own_text_and_no_other() {
    for finish in FINISHES {
        assert_eq!(finish.as_str().parse(), Ok(finish));
        assert_eq!(
            serde_json::from_value::<Finish>(json!(finish)).unwrap(),
            finish
        );
    }
    assert_eq!(
        "Matt".parse::<Finish>().unwrap_err().to_string(),
        r#""Matt" is not one of ["high gloss", "matt", "semi-gloss"]"#
    );
}

#[test]
fn an_input_struct_is_read_strictly_and_reports_its_first_fault() {
    let tin = |json: Value| serde_json::from_value::<Tin>(json).map_err(|it| it.to_string());
    assert_eq!(
        tin(json!({ "litres": 5, "label": "a" })),
        Ok(Tin::builder().litres(5).build().label("a"))
    );
    for (json, fault) in [
        (json!({ "label": "a" }), "missing field `litres`"),
        (json!({ "litres": "5", "label": 1 }), r#"in "litres": "#),
        (json!({ "litres": 5, "label": 1 }), r#"in "label": "#),
        (json!({ "litres": 5, "label": null }), r#"in "label": "#),
        (json!({ "litres": 5, "lid": 1 }), r#"unknown field "lid""#),
    ] {
        let error = tin(json).unwrap_err();
        assert!(error.starts_with(fault), "{error}");
    }
    let wall = serde_json::from_value::<Wall>(json!({ "name": "a", "light": "dim" }));
    let error = wall.unwrap_err().to_string();
    assert!(error.starts_with(r#"in "light": "dim" is not"#), "{error}");
}

#[test]
fn a_builder_in_any_state_is_cloned_and_shown() {
    fn with_tin<State>(builder: &Builder<State>) -> Builder<State> {
        builder.clone().tin(Tin::builder().litres(5).build())
    }

    let fresh = Client::new(Server::stdio("unused")).paint();
    let ready: Builder = with_tin(&fresh).finish(Finish::Matt);
    let (fresh, ready) = (format!("{fresh:?}"), format!("{ready:?}"));
    assert!(
        fresh.starts_with("Builder {") && !fresh.contains("litres"),
        "{fresh}"
    );
    assert!(
        ready.contains("litres") && ready.contains("matt"),
        "{ready}"
    );
}
