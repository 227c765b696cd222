//! Compares the shape of a live result with that of a recorded one. Their values may differ.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::learn::is_data_key;

/// One result names no more changes of each sort than this.
const MOST_CHANGES: usize = 10;

pub(super) struct Comparison {
    /// The fields that every recorded object had, and that no live one has.
    pub(super) gone: Vec<String>,
    /// Those that only some live objects lack, and values of a new kind.
    pub(super) others: Vec<String>,
    /// False if a part was on one side only, as the items of a list that is now empty are.
    pub(super) is_whole: bool,
}

impl Comparison {
    pub(super) fn new(recorded: &Value, live: &Value) -> Self {
        let mut found = Self {
            gone: Vec::new(),
            others: Vec::new(),
            is_whole: true,
        };
        found.visit(&[recorded], &[live], "$");
        found.gone.truncate(MOST_CHANGES);
        found.others.truncate(MOST_CHANGES);
        found
    }

    /// `old` and `new` are all the values at one path, as the items of a list are.
    fn visit(&mut self, old: &[&Value], new: &[&Value], path: &str) {
        // Null says nothing of what a value will be.
        let Some(first) = old.iter().find(|it| !it.is_null()) else {
            self.is_whole &= !old.is_empty() || new.is_empty();
            return;
        };
        self.is_whole &= !new.is_empty();
        let mut kinds = Vec::from_iter(old.iter().map(|it| kind(it)));
        kinds.extend(old.iter().any(|it| it.is_f64()).then_some("an integer"));
        kinds.sort_unstable();
        kinds.dedup();
        if let Some(found) = new.iter().map(|it| kind(it)).find(|it| !kinds.contains(it)) {
            let change = format!("at `{path}`: found {found}, recorded {}", kind(first));
            self.others.push(change);
        }
        let [old_items, new_items] = [old, new]
            .map(|values| Vec::from_iter(values.iter().filter_map(|it| it.as_array()).flatten()));
        self.visit(&old_items, &new_items, &format!("{path}[]"));

        let [old, new] =
            [old, new].map(|values| Vec::from_iter(values.iter().filter_map(|it| it.as_object())));
        let mut fields = BTreeMap::<&str, [Vec<&Value>; 2]>::new();
        for (side, objects) in [&old, &new].into_iter().enumerate() {
            for object in objects {
                // Keys such as ids come and go, so only what they hold is compared.
                let is_map = !object.is_empty() && object.iter().all(|(key, _)| is_id(key));
                for (key, value) in *object {
                    let key = if is_map { "*" } else { key };
                    fields.entry(key).or_default()[side].push(value);
                }
            }
        }
        for (key, [was, is]) in fields.iter().filter(|(_, [was, _])| !was.is_empty()) {
            let path = format!("{path}.{key}");
            let missing = || format!("at `{path}`: the field is missing");
            match *key != "*" && was.len() == old.len() && is.len() < new.len() {
                true if is.is_empty() => self.gone.push(missing()),
                true => self.others.push(missing()),
                false => {}
            }
            self.visit(was, is, &path);
        }
    }
}

/// A phrase is more often a column's name than an id.
fn is_id(key: &str) -> bool {
    !key.contains(' ') && is_data_key(key, &Value::Null)
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a float",
        Value::Number(_) => "an integer",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}
