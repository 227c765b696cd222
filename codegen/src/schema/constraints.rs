//! The patterns, lengths and bounds that `constraints = true` checks.

use mcp_bindgen_manifest::schema::{Part, each, standardize};
use serde_json::Value;

/// What a checked string must hold to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Rules {
    pub(crate) pattern: Option<String>,
    pub(crate) min_length: Option<u32>,
    pub(crate) max_length: Option<u32>,
}

impl Rules {
    /// The tightest lengths, and the outermost pattern. A call checks any other pattern.
    pub(super) fn of(parts: &[Part]) -> Option<Self> {
        let lengths = |key| {
            each(parts, key)
                .into_iter()
                .filter_map(|it| u32::try_from(it.as_u64()?).ok())
        };
        let rules = Self {
            pattern: parts
                .iter()
                .find_map(|it| it.get("pattern")?.as_str())
                .map(String::from),
            min_length: lengths("minLength").max().filter(|least| *least > 0),
            max_length: lengths("maxLength").min(),
        };
        (rules != Self::default()).then_some(rules)
    }
}

/// Whether the pattern compiles, and then means what its author meant.
///
/// ECMAScript's lax mode takes harmless escapes such as `\_`, but also reads another dialect's `\A`
/// as a plain letter. Such a pattern would refuse good values.
#[cfg(feature = "constraints")]
pub(super) fn compiles(pattern: &str) -> bool {
    let after_escapes = pattern.split(r"\\").flat_map(|it| it.split('\\').skip(1));
    let mut letters = after_escapes
        .filter_map(|it| it.chars().next())
        .filter(char::is_ascii_alphabetic);
    let is_plain = !pattern.contains("[[:") && letters.all(|it| "bBdDfnrsStvwWxu".contains(it));
    regress::Regex::new(pattern).is_ok()
        && (is_plain || regress::Regex::with_flags(pattern, "u").is_ok())
}

/// Without the feature, bindings are only described, and never compiled.
#[cfg(not(feature = "constraints"))]
pub(super) fn compiles(_: &str) -> bool {
    true
}

/// The schema that a call's arguments are checked against, if it has a limit.
pub(crate) fn limits(input_schema: &Value) -> Option<String> {
    let mut schema = standardize(input_schema);
    prune(&mut schema).then(|| schema.to_string())
}

/// Takes out wording, and patterns that do not compile. Says whether a limit is left.
fn prune(schema: &mut Value) -> bool {
    let limits = "pattern minLength maxLength minItems maxItems minimum maximum exclusiveMinimum exclusiveMaximum";
    let mut has_limit = false;
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|it| has_limit |= prune(it)),
        Value::Object(entries) => entries.retain(|key, value| {
            let is_kept = match (key.as_str(), value.as_str()) {
                ("description" | "title", Some(_)) => false,
                ("pattern", Some(pattern)) => compiles(pattern),
                _ => true,
            };
            // A listed value is data, whatever its keys are called.
            let is_data = key == "const" || key == "enum";
            has_limit |= is_kept && limits.split(' ').any(|it| it == key);
            has_limit |= if is_data {
                value.is_object()
            } else {
                prune(value)
            };
            is_kept
        }),
        _ => {}
    }
    has_limit
}
