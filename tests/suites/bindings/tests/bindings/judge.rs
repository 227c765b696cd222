//! Values that the `jsonschema` crate accepts must pass through the generated types unchanged.

use fastrand::Rng;
use jsonschema::Validator;
use mcp_bindgen::{Reply, Value, json};
use test_bindings::{Bound, arbitrary, unmerged};

use crate::corpus::{report, servers};
use crate::instances::Instances;

/// The chance of each optional property, in each of a tool's calls.
const FULLNESS: [f32; 6] = [0.0, 0.3, 0.5, 0.7, 1.0, 1.0];
const ATTEMPTS: u64 = 200;

#[derive(Default)]
struct Verdicts {
    calls: usize,
    outputs: usize,
    /// Tools for which no valid value was found.
    untried: Vec<String>,
}

#[test]
fn corpus_instances_pass_through_unchanged() {
    let verdicts = judge(servers("corpus judge"));
    assert_eq!(verdicts.untried, [""; 0]);
    let Verdicts { calls, outputs, .. } = verdicts;
    report(&format!(
        "corpus judge: {calls} calls, {outputs} typed outputs"
    ));
}

#[test]
fn arbitrary_instances_pass_through_unchanged() {
    // An arbitrary schema may allow no value at all.
    let verdicts = judge(arbitrary::ALL);
    assert!(verdicts.calls > 150 && verdicts.outputs > 50);
}

#[test]
fn so_they_do_where_types_are_not_merged() {
    let verdicts = judge(unmerged::ALL);
    assert!(verdicts.calls > 80 && verdicts.outputs > 50);
}

fn judge(servers: &[Bound]) -> Verdicts {
    let mut verdicts = Verdicts::default();
    for bound in servers {
        let (manifest, mock) = (bound.manifest(), (bound.mock)());
        for tool in manifest.tools() {
            let place = format!("{} {:?}", bound.name, tool.name());
            let input = Schema::new(tool.input_schema().unwrap());
            let output = tool.output_schema().map(Schema::new);
            let mut is_tried = false;
            for (round, fullness) in (0..).zip(FULLNESS) {
                let instance = |schema: &Schema| schema.instance(round, fullness);
                let (Some(arguments), structured @ (None | Some(Some(_)))) =
                    (instance(&input), output.as_ref().map(instance))
                else {
                    continue;
                };
                let structured = structured.flatten();
                mock.stub(
                    tool.name(),
                    Reply::from_json(json!({ "structuredContent": structured })),
                );
                let decoded =
                    bound.driver(tool.name())(&mock.connection(), arguments.as_object().unwrap());
                let decoded = decoded.unwrap_or_else(|error| {
                    panic!("{place}: {error}\n{arguments}\n{structured:?}")
                });
                let sent = mock.last_arguments();
                assert_eq!(sent, arguments, "{place}");
                assert!(input.validator.is_valid(&sent), "{place}");
                (is_tried, verdicts.calls) = (true, verdicts.calls + 1);
                if let (Some(schema), Some(structured)) = (&output, structured) {
                    schema.judge_output(&structured, decoded, &place);
                    verdicts.outputs += 1;
                }
            }
            verdicts.untried.extend((!is_tried).then_some(place));
        }
    }
    verdicts
}

struct Schema<'a> {
    json: &'a Value,
    validator: Validator,
}

impl<'a> Schema<'a> {
    fn new(json: &'a Value) -> Self {
        let options = jsonschema::options().offline();
        let validator = options.should_validate_formats(false).build(json).unwrap();
        Self { json, validator }
    }

    fn instance(&self, round: u64, fullness: f32) -> Option<Value> {
        (0..ATTEMPTS).find_map(|attempt| {
            let mut instances = Instances {
                root: self.json,
                rng: Rng::with_seed(round * ATTEMPTS + attempt),
                fullness: fullness * 0.95_f32.powi(attempt as i32),
            };
            instances.make().filter(|it| self.validator.is_valid(it))
        })
    }

    fn judge_output(&self, sent: &Value, decoded: Value, place: &str) {
        let decoded = match mcp_bindgen_codegen::wraps_result(self.json) {
            true => json!({ "result": decoded }),
            false => decoded,
        };
        assert!(is_same(sent, &decoded), "{place}\n{sent}\n{decoded}");
        assert!(self.validator.is_valid(&decoded), "{place}\n{decoded}");
    }
}

/// Equal as outputs are: a `number` is a float, and an optional field that was null is left out.
fn is_same(sent: &Value, decoded: &Value) -> bool {
    match (sent, decoded) {
        (Value::Number(a), Value::Number(b)) if b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            b.keys().all(|key| a.contains_key(key))
                && a.iter().all(|(key, value)| is_same(value, &decoded[key]))
        }
        _ => sent == decoded,
    }
}
